"""`relsurf serve`."""

import socket
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from .. import training
from ..errors import RelsurfError, needs_extra
from ..pipelines.folders import is_loadable
from .options import ComponentName, Endpoint, given, with_read_options
from .train import DEFAULT_CACHE


@with_read_options
def serve(
    source: Annotated[
        list[str], typer.Argument(help="A pipeline, or data to train one on, as for `train`.")
    ],
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="RELSURF_TOKEN", help="What clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that the server is reached by. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Keep the pipeline that is trained here.")
    ] = None,
    endpoint: Endpoint = None,
    component: ComponentName = None,
    **read_options: Any,
) -> None:
    """Answer questions over HTTP, and on a page."""
    with needs_extra("serve", "Serving"):
        import uvicorn

        from ..serve import create_app
        from ..serve.guard import is_loopback
    if not is_loopback(host) and not token:
        raise RelsurfError(
            f"On '{host}', anyone who can reach this machine could read the data. Set a secret "
            "in $RELSURF_TOKEN, or leave out --host."
        )
    with ExitStack() as stack:
        # The port is taken first, so that a busy one is not found out after training.
        listener = stack.enter_context(_listen(host, port))
        pipeline: str | Path = source[0]
        if source[1:] or not is_loadable(pipeline):
            name = "data" if "://" in source[0] else Path(source[0]).resolve().stem
            pipeline = output or Path(stack.enter_context(TemporaryDirectory()), name or "data")
            training.train(source, pipeline, cache=DEFAULT_CACHE, **given(read_options))
        hosts = [host, *(allow_host or ())]
        app = create_app(pipeline, token=token, hosts=hosts, component=component, endpoint=endpoint)
        shown = f"[{host}]" if ":" in host else host
        typer.echo(f"Ask at http://{shown}:{listener.getsockname()[1]}/ (Ctrl-C ends).", err=True)
        # No access log: what is typed into the question box is in the URLs of completions.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise RelsurfError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    # asyncio sets this only on sockets that name their protocol. Without it, replies wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
