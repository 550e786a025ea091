"""The examples in the README and docs/ run, and print what they say they do."""

import io
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_python_block(code, names):
    """A comment line straight after a `print` is its output."""
    said = re.findall(r"^print\(.*\)\n((?:# .*\n)+)", code, re.MULTILINE)
    with redirect_stdout(io.StringIO()) as output:
        exec(code, names)
    assert output.getvalue() == re.sub(r"^# ", "", "".join(said), flags=re.MULTILINE)


def run_shell_block(code, relsurf, run_python):
    """Likewise after a command. Installing is left to `make`."""
    for command, said in re.findall(r"^([^#\n].*)\n((?:# .*\n)*)", code, re.MULTILINE):
        *piped, last = command.split(" | ")
        program, *arguments = shlex.split(last)
        if program == "relsurf":
            result = relsurf(*arguments, input=shlex.split(piped[0])[1] if piped else None)
            assert result.exit_code == 0, result.output
            assert not said or result.stdout == re.sub(r"^# ", "", said, flags=re.MULTILINE)
        elif program == "spacy":
            run_python("-m", "spacy", *arguments)
        else:
            assert program in ("make", "pip")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch, relsurf, run_python):
    for folder in ("assets", "configs", "benchmarks"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            run_python_block(code, names)
        else:
            run_shell_block(code, relsurf, run_python)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
