"""The graph in memory: numbered nodes and triples, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..storage import State
from .origin import Origin
from .schema import Schema
from .strings import Strings


@dataclass(frozen=True, eq=False)
class Graph:
    """A node is an id and a root type. Values ("178 minutes") are nodes too, shown as written."""

    schema: Schema
    names: Strings  # as written; a trailing bracket tells namesakes apart
    ids: Strings  # an IRI or a catalogue id; empty where the name is the id
    node_types: np.ndarray  # int32 positions in `schema.root_types`
    # float64: an amount, minutes for a duration, or a date as yyyymmdd with 00 for an unknown
    # part. NaN for entities, and for values that can't be compared with the rest of their type.
    values: np.ndarray
    triples: np.ndarray  # int32 rows of (subject, relation, object), distinct and sorted
    aliases: Strings  # other names that the source gives, for the nodes in `alias_nodes`
    alias_nodes: np.ndarray
    origin: Origin | None = None  # if it was read from RDF; format 1 kept none

    def __len__(self) -> int:
        return len(self.names)

    def node_id(self, node: int) -> str:
        return (self.ids.data.size and self.ids[node]) or self.names[node]

    @cached_property
    def end_counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """C(w, t) of Eq. 1 as sparse rows by node: (offsets, ends, counts)."""
        subjects, relations, objects = self.triples.T.astype(np.int64)
        width = len(self.schema.end_types)
        cells, counts = np.unique(
            np.concatenate([subjects * width + 2 * relations, objects * width + 2 * relations + 1]),
            return_counts=True,
        )
        offsets = np.searchsorted(cells, np.arange(len(self) + 1) * width)
        return offsets.astype(np.int32), (cells % width).astype(np.int32), counts.astype(np.int32)

    def degrees(self, node: int) -> dict[int, int]:
        """How many triples hold the node, at each end where it stands."""
        offsets, ends, counts = self.end_counts
        row = slice(offsets[node], offsets[node + 1])
        return dict(zip(ends[row].tolist(), counts[row].tolist(), strict=True))

    def to_state(self) -> State:
        return {
            "schema": self.schema.to_state(),
            "strings": {key: vars(getattr(self, key)) for key in ("names", "ids", "aliases")},
            "arrays": {
                key: getattr(self, key)
                for key in ("node_types", "values", "triples", "alias_nodes")
            },
            "end_counts": self.end_counts,
            "origin": self.origin and self.origin.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> "Graph":
        strings: State = {key: Strings(**arrays) for key, arrays in state["strings"].items()}
        origin = Origin.from_state(state["origin"]) if state.get("origin") else None
        graph = cls(Schema.from_state(state["schema"]), **strings, **state["arrays"], origin=origin)
        vars(graph)["end_counts"] = tuple(state["end_counts"])
        return graph
