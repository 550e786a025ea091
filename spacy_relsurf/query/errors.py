"""Why a plan got no result."""

from ..errors import RelsurfError


class PlanError(RelsurfError):
    """The plan doesn't fit the data's tables, columns or kinds."""


class TooCostlyError(RelsurfError):
    """The plan is past a limit of size, time or memory."""


class EndpointError(RelsurfError):
    """A SPARQL endpoint or a database server failed, or does not hold the data."""
