"""Imports run down the layers, and setup.cfg declares what they need."""

import ast
import re
import sys
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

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
    "lang",
    "graph",
    "values",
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
    # This one is used for its data, which is found by name.
    assert declared == imported | {"faker"}
