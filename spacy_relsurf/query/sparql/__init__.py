"""Plans as SPARQL 1.1, for the graph's export or for the RDF that it was read from."""

from .syntax import UnsayableError
from .writer import SparqlWriter

__all__ = ["SparqlWriter", "UnsayableError"]
