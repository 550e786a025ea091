"""The routes."""

import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ..errors import RelsurfError
from ..pipelines.folders import find_answerer, load_pipeline
from ..planning.answerer import MAX_CHARACTERS
from .guard import Guard
from .messages import Batch, Completion, Overview, Question, Reply
from .service import Reloader, Service

# How many requests can be in a query or waiting to be planned. The rest wait their turn.
_THREADS = 128
_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/results.js": ("results.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


def create_app(
    pipeline: str | Path,
    *,
    token: str | None = None,
    hosts: Iterable[str] = (),
    component: str | None = None,
    endpoint: str | None = None,
) -> FastAPI:
    """An ASGI application for a pipeline's folder or package.

    `hosts` are the names by which it may be reached, beside loopback's.
    """
    folder = Path(pipeline).absolute() if Path(pipeline).is_dir() else None

    def load() -> Service:
        nlp = load_pipeline(folder or pipeline)
        find_answerer(nlp, component, endpoint)
        return Service(nlp, Path(pipeline).resolve().name, component)

    held = Reloader(load, folder)

    @asynccontextmanager
    async def watching(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        stop = threading.Event()
        (watcher := threading.Thread(target=held.watch, args=(stop,), daemon=True)).start()
        yield
        stop.set()
        await to_thread.run_sync(watcher.join)

    # FastAPI's own pages of docs load scripts from outside.
    app = FastAPI(
        title="spacy_relsurf",
        version=version("spacy_relsurf"),
        lifespan=watching,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: _invalid, RelsurfError: _failed},
    )
    app.add_middleware(Guard, token=token, hosts=hosts, public=[*_PAGE, "/health"])

    @app.post("/ask")
    def ask(question: Question) -> Reply:
        """Answer a question, in the light of the last reply's context."""
        return held.service.ask(question)

    @app.post("/parse")
    def parse(batch: Batch) -> list[dict[str, Any]]:
        """For each text, the object that `relsurf parse` writes."""
        return held.service.parse(batch)

    @app.get("/complete")
    async def complete(text: Annotated[str, Query(max_length=MAX_CHARACTERS)]) -> list[Completion]:
        """Names and columns that the text's last words may be the start of."""
        return held.service.complete(text)

    @app.get("/schema")
    async def schema() -> Overview:
        """The tables and their columns, with example questions."""
        return held.service.overview

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    for path, (name, media_type) in _PAGE.items():
        app.get(path, include_in_schema=False)(_file(name, media_type))
    return app


def _file(name: str, media_type: str) -> Callable:
    content = (files(__package__) / "page" / name).read_bytes()

    async def send() -> Response:
        return Response(content, media_type=media_type)

    return send


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """The input is not echoed, since it may be huge or no valid text."""
    problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
    detail = "; ".join(problems).encode(errors="replace").decode()
    return JSONResponse({"detail": detail[:MAX_CHARACTERS]}, 422)


async def _failed(_: Request, error: RelsurfError) -> Response:
    """The request was sound, so it is a database or an endpoint that failed."""
    return JSONResponse({"detail": str(error)}, 503)
