"""Imports run down the layers, and setup.cfg declares what they need."""

import ast
import json
import re
import socket
import sys
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "spacy_relsurf"
EXTRAS = ["dask", "mining", "postgres", "serve"]
LAYERS = [
    "cli",
    "serve",
    "report",
    "collect",
    "conversation",
    "training",
    "pipelines",
    "components",
    "corrections",
    "phrasing",
    "planning",
    "query",
    "detect",
    "mining",
    "names",
    "evaluation",
    "graph",
    "values",
    "lang",
    "storage",
    "errors",
]


def imports():
    """Each file below the package's entry points, with the dotted parts of each name it imports."""
    for path in sorted(set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*__.py"))):
        package = ".".join(path.parent.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, [*module.split("."), alias.name]) for alias in node.names)


def test_imports_run_down_the_layers():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {parts[1]}"
        for path, parts in imports()
        if parts[0] == PACKAGE.name
        and LAYERS.index(parts[1])
        < LAYERS.index(path.relative_to(PACKAGE).with_suffix("").parts[0])
    ]
    assert upward == []


def test_the_declared_libraries_are_the_imported_ones():
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    lines = config["options"]["install_requires"] + "".join(
        config["options.extras_require"][extra] for extra in EXTRAS
    )
    declared = set(re.findall(r"^[\w-]+", lines, re.MULTILINE))
    modules = {parts[0] for _, parts in imports()} - {PACKAGE.name, *sys.stdlib_module_names}
    modules.remove("cython")  # only the build needs it
    owners = packages_distributions()
    imported = {owners[module][0].lower().replace("_", "-") for module in modules}
    assert declared == imported


# Runs each command given, as it would run where those libraries are not installed.
WITHOUT = """
import json, sys
missing, commands = json.loads(sys.argv[1])
sys.modules.update(dict.fromkeys(missing))
from typer.testing import CliRunner
from spacy_relsurf.cli.app import app
results = [CliRunner().invoke(app, command, catch_exceptions=False) for command in commands]
print(json.dumps([result.output.splitlines()[-1] for result in results]))
"""


@pytest.fixture
def address():
    """Of a port that is ours, and takes no connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_the_core_needs_no_extra_and_the_rest_names_its_own(
    starter_folder, run_python, tmp_path, address
):
    data, model = str(starter_folder), str(tmp_path / "model")
    train = ["train", "--output", model, "--workers", "1", "--cache", str(tmp_path / "cache")]
    core = [
        [*train, data, "--labels", f"{data}/test.jsonl"],
        ["ask", model, "who directed jaws"],
    ]
    others = [
        ("mining", [*train, data, "--method", "paper"]),
        ("mining", [*train, data, "--mined-words"]),
        ("mining", ["mine", data]),
        ("serve", ["serve", model]),
        ("postgres", [*train, f"postgresql://reader@{address}/shop"]),
        ("dask", [*train[:-1], str(tmp_path / "other"), data, "--scheduler", address]),
    ]
    # English does without wordfreq too, which is slow to load.
    missing = "dask distributed fastapi gensim psycopg scipy sklearn starlette uvicorn wordfreq"
    commands = [*core, *(command for _, command in others)]
    output = run_python("-c", WITHOUT, json.dumps([missing.split(), commands])).stdout
    trained, answer, *errors = json.loads(output)
    assert trained.startswith("Saved") and "Steven Spielberg" in answer
    for (extra, _), error in zip(others, errors, strict=True):
        assert re.fullmatch(rf"Error: .+ Run: pip install 'spacy_relsurf\[{extra}\]'", error)
