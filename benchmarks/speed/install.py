"""A fresh installation: its size, and its first runs. This needs a package index."""

import os
import shutil
import venv
from importlib.metadata import distributions, version
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

from ..markdown import print_table
from .inputs import Bench
from .stopwatches import run

_ROOT = Path(__file__).parents[2]
_BUILT = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd", "*.c", "*.nb[ci]")
_LARGEST = 8


def install(bench: Bench) -> None:
    """`pip install .` in a new venv, over spaCy alone."""
    table, trained_here, question = bench.small
    home = bench.scratch / "install"
    checkout, scripts = _clean_checkout(home / "checkout"), home / "venv" / "bin"
    venv.create(scripts.parent, with_pip=True)
    (site,) = scripts.parent.glob("lib/*/site-packages")
    # Nothing of this checkout or of the user's caches is in reach, but the encoder's download.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env |= {"XDG_CACHE_HOME": str(home / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}
    env |= {"RELSURF_CACHE": str(home / "cache" / "relsurf")}

    run(scripts / "pip", "install", f"spacy=={version('spacy')}", cwd=home, env=env)
    alone, before = _megabytes(scripts.parent), set(site.iterdir())
    installed = run(scripts / "pip", "install", checkout, cwd=home, env=env)
    added = {path.name: _megabytes(path) for path in set(site.iterdir()) - before}
    largest = sorted(added, key=added.__getitem__, reverse=True)[:_LARGEST]
    (package,) = distributions(name="spacy_relsurf", path=[str(site)])
    rows = [
        ("spaCy alone, MB", f"{alone:,.0f}"),
        ("`pip install .`, MB more", f"**{_megabytes(scripts.parent) - alone:+,.0f}**"),
        ("the largest of those", ", ".join(f"{name} {added[name]:.0f}" for name in largest)),
        ("direct dependencies", sum("extra ==" not in line for line in package.requires or ())),
        ("seconds to download, build and install", f"{installed.seconds:.0f}"),
    ]
    print_table("A new virtual environment, on disk", ["", ""], rows)

    rows = []
    # `ask` comes first, on a pipeline from elsewhere, so that no `train` has done its work for it.
    for arguments in [("ask", trained_here, question.text), ("train", table, "--output", "model")]:
        first, second = (run(scripts / "relsurf", *arguments, cwd=home, env=env) for _ in range(2))
        if arguments[0] == "ask":
            question.check(first.output)
        more = first.seconds - second.seconds
        rows.append((f"`{arguments[0]}`", first.cost[0], second.cost[0], f"**{more:+.2f}**"))
    print_table("After installing, in seconds", ["command", "first", "second", "difference"], rows)


def _clean_checkout(folder: Path) -> Path:
    """Building in place would use what was built before, and leave more behind."""
    shutil.copytree(_ROOT / "spacy_relsurf", folder / "spacy_relsurf", ignore=_BUILT)
    for file in filter(Path.is_file, _ROOT.glob("[!.]*")):
        shutil.copy(file, folder)
    return folder


def _megabytes(path: Path) -> float:
    return sum(each.lstat().st_blocks for each in [path, *path.rglob("*")]) * 512 / 1e6
