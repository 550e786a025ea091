"""The embedded Oxigraph store: a cache of the graph that can always be rebuilt from it."""

import hashlib
import logging
import os
import shutil
import tempfile
import threading
import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyoxigraph as ox

from ..errors import RelsurfError
from ..graph.model import Graph
from ..storage import state_from_disk, state_to_disk
from .backend import Backend
from .old_sparql import Query
from .result import Solutions

IN_MEMORY_TRIPLES = 20_000
_DATABASE, _INDEX = "oxigraph", "index"
_LAYOUT = 1  # raise it when `Terms` writes a graph differently, so that saved stores are rebuilt

logger = logging.getLogger(__name__)


class Store(Backend):
    """Runs plans on embedded Oxigraph, which is opened read-only at the first query.

    `folder` is where `save` put the store. If it is not given, absent, damaged or made from
    another graph, the store is rebuilt in a temporary folder. A graph of up to
    `IN_MEMORY_TRIPLES` triples is built in memory and needs no folder. A Store can be pickled,
    and used from several threads and processes.
    """

    def __init__(self, graph: Graph, folder: Path | str | None = None, lang: str = "en") -> None:
        super().__init__(graph, lang)
        self._folder = None if folder is None else Path(folder).absolute()
        self._database: ox.Store | None = None
        self._is_small = len(graph.triples) <= IN_MEMORY_TRIPLES
        self._opening = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.graph, self._folder, self.terms.lang)

    def open(self) -> None:
        """Do now what the first query would: call it before forking, so that workers share it."""
        self._opened()

    def save(self, folder: Path | str) -> None:
        """Make `folder`, which holds nothing else, the store's home. A small graph writes none."""
        folder = Path(folder).absolute()
        try:
            if folder.exists() and {path.name for path in folder.iterdir()} - {_DATABASE, _INDEX}:
                raise RelsurfError(
                    f"{folder} holds files that are no store's. Choose a new folder."
                )
            if self._is_small:
                shutil.rmtree(folder, ignore_errors=True)
            elif self._read(folder) is None:
                self._replace(folder.resolve())
        except OSError as error:
            raise RelsurfError(
                f"Can't save the store in {folder} ({error}). Choose a writable folder with room."
            ) from error
        self._folder = folder

    def _solve(self, query: Query) -> Solutions:
        try:
            return _ask(self._opened(), query.sparql)
        except (OSError, RuntimeError) as error:  # some damage shows only when it is read
            logger.warning("The store in %s is damaged (%s).", self._folder, error)
            self._folder = self._database = None
            return _ask(self._opened(), query.sparql)

    def _opened(self) -> ox.Store:
        if (database := self._database) is None:
            with self._opening:
                if (database := self._database) is None:
                    database = self._database = self._open()
        return database

    def _open(self) -> ox.Store:
        if self._is_small:
            database = ox.Store()
            database.load(b"".join(self.terms.ntriples(labels=False)), ox.RdfFormat.N_TRIPLES)
            return database
        if self._folder and (saved := self._read(self._folder)) is not None:
            return saved
        logger.warning("No saved store fits the graph: building one. Save the pipeline to keep it.")
        folder = Path(tempfile.mkdtemp(prefix="relsurf-store-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        self._build(folder)
        self._folder = folder
        return ox.Store.read_only(str(folder / _DATABASE))

    def _read(self, folder: Path) -> ox.Store | None:
        """The store in a folder, if it is whole and holds this graph."""
        try:
            state = state_from_disk(folder / _INDEX)
            files = {name: (folder / _DATABASE / name).stat().st_size for name in state["files"]}
            if state["graph"] != self._fingerprint or files != state["files"]:
                return None
            database = ox.Store.read_only(str(folder / _DATABASE))
        except (RelsurfError, OSError, RuntimeError, KeyError):
            return None
        self.terms.index = tuple(state["index"])
        return database

    def _replace(self, folder: Path) -> None:
        """Put the store in place only once it is complete."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".store-") as scratch:
            fresh = Path(scratch, "new")
            if self._folder and self._read(self._folder) is not None:
                for part in (_DATABASE, _INDEX):
                    (fresh / part).mkdir(parents=True)
                    for path in (self._folder / part).iterdir():
                        shutil.copyfile(path, fresh / part / path.name)  # not its read-only mode
            else:
                self._build(fresh)
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            fresh.rename(folder)

    def _build(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        source = folder / "triples.nt"
        with source.open("wb") as stream:
            stream.writelines(self.terms.ntriples(labels=False))
        database = ox.Store(folder / _DATABASE)
        database.bulk_load(path=source, format=ox.RdfFormat.N_TRIPLES, lenient=True)
        database.flush()
        del database  # closing is the only way to stop its background writes
        source.unlink()
        for log in (folder / _DATABASE).glob("LOG*"):  # a log of this machine's paths
            log.unlink()
        # A file cut short can open as a store with triples missing, so sizes are checked.
        paths = sorted((folder / _DATABASE).iterdir())
        files = {path.name: size for path in paths if (size := path.stat().st_size)}
        state = {"graph": self._fingerprint, "files": files, "index": self.terms.index}
        state_to_disk(state, folder / _INDEX)

    @cached_property
    def _fingerprint(self) -> str:
        graph = self.graph
        digest = hashlib.sha256(repr((_LAYOUT, graph.schema)).encode())
        strings = (*vars(graph.names).values(), *vars(graph.ids).values())
        for array in (graph.triples, graph.node_types, graph.values, *strings):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def _ask(database: ox.Store, sparql: str) -> Solutions:
    found = database.query(sparql)
    return list(found) if isinstance(found, ox.QuerySolutions) else bool(found)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker leaves its parent's store alone
        shutil.rmtree(folder, ignore_errors=True)
