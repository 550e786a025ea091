"""Fixtures for all tests: the starter data, pipelines trained on it, and the command line."""

import os
import re
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from postgres_helpers import postgres_server

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

ROOT = Path(__file__).parent.parent

CATALOGUE = """\
title,year,director,producer,cast,genre
Up,2009,Mara Voss,Ivo Renn,Zoë Lénart,comedy
Show Me,2004,Ivo Renn,Mara Voss,Tam O'Dell,drama
Iron Tide,1995,Mara Voss,Ivo Renn,Tam O'Dell,horror
Iron Tide II,1998,Ivo Renn,Ivo Renn,Zoë Lénart,horror
Directed by Nobody,2011,Tam O'Dell,Ivo Renn,Ivo Renn,comedy
Nell's Half-Moon,2015,Ivo Renn,Ivo Renn,Tam O'Dell,drama
"""


def pytest_sessionstart():
    """A compiled module hides its sources, so edits to them would go untested."""
    for unit in (ROOT / "spacy_relsurf").rglob("*.pyx"):
        included = re.findall(r'^include "(.+)"', unit.read_text("utf-8"), re.MULTILINE)
        edited = max((unit.parent / name).stat().st_mtime for name in [unit.name, *included])
        built = unit.with_suffix(EXTENSION_SUFFIXES[0])
        if not built.exists() or built.stat().st_mtime < edited:
            raise pytest.UsageError(f"{built.name} is missing or stale. Run `make compile`.")


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """One cache for the whole run, in place of the user's own."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELSURF_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def starter_folder():
    return ROOT / "spacy_relsurf" / "starter"


@pytest.fixture
def films_csv(tmp_path):
    path = tmp_path / "films.csv"
    path.write_text(CATALOGUE, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory, starter_folder, cache_folder):
    """A function from a method to a pipeline trained on the starter data. Don't change it."""
    from spacy_relsurf.training import train

    parent = tmp_path_factory.mktemp("trained")

    def folder(method="joint"):
        if not (parent / method).exists():
            train(starter_folder, parent / method, method=method, cache=cache_folder)
        return parent / method

    return folder


@pytest.fixture(scope="session")
def starter_nlp(trained_folder):
    return spacy.load(trained_folder())


@pytest.fixture(scope="session")
def postgres_url():
    """A running server that all tests share. Each should make a database or schema of its own."""
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="session")
def run_python():
    """Runs a new interpreter, and fails the test if it fails, unless `check` is false."""

    def run(*arguments, check=True, env=None, **options):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=240,
            **options,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def relsurf():
    """Runs the command line in this process, which saves importing spaCy for each call."""
    from typer.testing import CliRunner

    from spacy_relsurf.cli.app import app

    def run(*arguments, input=None):
        words = list(map(str, arguments))
        return CliRunner().invoke(app, words, input=input, catch_exceptions=False)

    return run
