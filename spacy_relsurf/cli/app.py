"""The commands, gathered under one program."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from ..errors import RelsurfError
from .ask import ask, teach
from .collect import collect
from .evaluate import convert, evaluate
from .parse import parse
from .report import report
from .serve import serve
from .train import mine, train, update

COMMANDS: list[Callable] = [
    train,
    ask,
    serve,
    teach,
    update,
    parse,
    evaluate,
    report,
    mine,
    convert,
    collect,
]

app = typer.Typer(
    help="Train a spaCy pipeline on a knowledge graph, and understand questions about it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _without_traceback(command: Callable) -> Callable:
    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except BrokenPipeError:  # as after `| head`; typer ends quietly
            raise
        except (RelsurfError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from error

    return run


for _command in COMMANDS:
    app.command()(_without_traceback(_command))
