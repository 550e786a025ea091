"""Opening a pipeline's folder, and replacing it all at once or not at all."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import spacy
from filelock import FileLock
from spacy.language import Language

from ..components.answer import AnswerComponent
from ..components.base import components_of
from ..components.enrich import Enricher
from ..errors import RelsurfError
from ..storage import STATE_FILE

_LOCK = "lock"
_SPACY_FILES = ("config.cfg", "meta.json", "tokenizer", "vocab")


def is_loadable(location: str | Path) -> bool:
    path = Path(location)
    if path.exists():
        return (path / "config.cfg").is_file()
    return str(location) in spacy.util.get_installed_models()


def load_pipeline(location: str | Path) -> Language:
    """A pipeline from its folder, or by the name of its installed package."""
    path = Path(location)
    if is_loadable(location):
        try:
            return spacy.load(path if path.exists() else str(location))
        except RelsurfError:
            raise
        except Exception as error:  # spaCy reads its files with several libraries, and checks none
            raise RelsurfError(
                f"{location} is damaged, or needs a package that is not installed. Copy it again "
                f"or retrain it. spaCy says: {str(error).strip() or type(error).__name__}"
            ) from error
    raise RelsurfError(
        f"{location} is not a pipeline. Give the folder that `relsurf train --output` wrote."
    )


def find_answerer(
    nlp: Language, enricher: str | None = None, endpoint: str | None = None
) -> AnswerComponent:
    """The component that answers for an enricher, pointed at `endpoint` if there is one."""
    wanted = find_enricher(nlp, enricher)
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, AnswerComponent) and pipe.enricher is wanted:
            pipe.endpoint = endpoint or pipe.endpoint
            return pipe
    raise RelsurfError(
        "This pipeline finds relations but gives no answers. Train it with the joint method, "
        "and without --no-answer."
    )


def leave_out_answers(nlp: Language) -> None:
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, AnswerComponent):
            nlp.remove_pipe(name)


def find_enricher(nlp: Language, name: str | None = None) -> Enricher:
    """The `relsurf_enrich` component of this name, or else the only one."""
    found = {pipe.name: pipe for pipe in components_of(nlp) if isinstance(pipe, Enricher)}
    if not found:
        raise RelsurfError("The pipeline has no relsurf_enrich component. Use `relsurf train`.")
    if name is None and len(found) == 1:
        (name,) = found
    if name not in found:
        raise RelsurfError(f"Choose a component with --component: {', '.join(found)}.")
    return found[name]


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `output` if the block succeeds.

    Files that the user keeps beside an earlier pipeline are carried over.
    """
    output = output.resolve()
    _clear_abandoned(output)
    _check_replaceable(output)
    output.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{output.name}.", dir=output.parent))
    new, old = scratch / "new", scratch / "old"
    lock = FileLock(scratch / _LOCK)
    try:
        lock.acquire()
        new.mkdir()
        yield new
        # Training takes minutes, in which the folder may have been put to other use.
        _check_replaceable(output)
        if output.exists():
            _carry_over(output, new)
            output.rename(old)
        new.rename(output)
    finally:
        _put_back(scratch, output)
        lock.release()
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_abandoned(output: Path) -> None:
    """Removes what killed runs left. A live run holds its lock, which the system frees at death."""
    for scratch in output.parent.glob(f".{glob.escape(output.name)}.????????"):
        with suppress(OSError):  # as is the lock's timeout
            parts = set(os.listdir(scratch))
            if parts - {_LOCK} and parts <= {"new", "old", _LOCK} and not scratch.is_symlink():
                with FileLock(scratch / _LOCK, blocking=False):
                    _put_back(scratch, output)
                shutil.rmtree(scratch, ignore_errors=True)


def _put_back(scratch: Path, output: Path) -> None:
    """A run may have stopped between moving the old pipeline out and the new one in."""
    if (scratch / "old").exists() and not output.exists():
        (scratch / "old").rename(output)


def _check_replaceable(output: Path) -> None:
    if not output.exists():
        return
    if not output.is_dir() or (any(output.iterdir()) and not _is_pipeline(output)):
        raise RelsurfError(
            f"{output} exists and is not a relsurf pipeline, so it was left alone. "
            "Choose a new or empty folder."
        )
    if Path.cwd().is_relative_to(output):
        raise RelsurfError(f"{output} is about to be replaced. Run the command from outside it.")


def _is_pipeline(folder: Path) -> bool:
    saved_by_spacy = all((folder / name).exists() for name in _SPACY_FILES)
    return saved_by_spacy and any(folder.glob(f"*/{STATE_FILE}"))


def _carry_over(earlier: Path, new: Path) -> None:
    components = [state.parent.name for state in earlier.glob(f"*/{STATE_FILE}")]
    taken = {*os.listdir(new), *components}
    shutil.copytree(
        earlier,
        new,
        symlinks=True,
        ignore=lambda folder, _: taken if Path(folder) == earlier else (),
        dirs_exist_ok=True,
    )
