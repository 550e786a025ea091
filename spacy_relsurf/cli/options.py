"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, get_type_hints

import typer

from ..graph.options import ReadOptions

Pipeline = Annotated[str, typer.Argument(help="A pipeline's folder, or its installed package.")]
GraphFiles = Annotated[
    list[str],
    typer.Argument(
        help="Tables, databases, triples or RDF: files, a folder or a postgresql:// URL."
    ),
]
ComponentName = Annotated[
    str | None, typer.Option(help="The relsurf_enrich component, where there are several.")
]
Endpoint = Annotated[
    str | None, typer.Option(help="Run queries on this SPARQL endpoint, not on the saved data.")
]
Lang = Annotated[str, typer.Option(help="The language of the questions, as a spaCy code.")]
Scheduler = Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")]


def with_read_options(command: Callable) -> Callable:
    """Turn the command's `**read_options` into an option for each field of `ReadOptions`.

    Each is None unless given, so that a saved pipeline's own setting can stand.
    """
    signature, types = inspect.signature(command), get_type_hints(ReadOptions)
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    for field in fields(ReadOptions):
        option = typer.Option(help=field.metadata["help"], rich_help_panel="Ambiguous files")
        annotation = Annotated[types[field.name], option]  # type: ignore[valid-type, name-defined]
        parameters.append(
            inspect.Parameter(
                field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
            )
        )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def given(options: dict) -> dict:
    return {name: value for name, value in options.items() if value is not None}
