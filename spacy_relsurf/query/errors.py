"""Why a plan got no result."""

from ..errors import RelsurfError


class PlanError(RelsurfError):
    """The plan doesn't fit the graph's schema."""


class TooCostlyError(RelsurfError):
    """The plan is past a limit of size or estimated cost, and was not run."""


class EndpointError(RelsurfError):
    """A SPARQL endpoint failed, or doesn't hold the graph."""
