"""What a graph is made of: relations, the types at their ends, and the labels they give."""

from dataclasses import asdict, dataclass, field
from functools import cached_property

from ..storage import State
from ..values.amounts import ValueKind

SUBJECT, OBJECT = 0, 1


@dataclass(frozen=True)
class Relation:
    name: str
    subject_type: str
    object_type: str
    iri: str = ""

    @property
    def label(self) -> str:
        return f"{self.subject_type}.{self.name}"


@dataclass(frozen=True)
class Schema:
    """Relations are numbered by position. An *end* is `2 * relation + side`: the paper's tag."""

    relations: tuple[Relation, ...]
    parents: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, ValueKind] = field(default_factory=dict)  # only types that hold values

    def root(self, type_name: str) -> str:
        while type_name in self.parents:
            type_name = self.parents[type_name]
        return type_name

    @cached_property
    def end_types(self) -> list[str]:
        return [name for r in self.relations for name in (r.subject_type, r.object_type)]

    @cached_property
    def root_types(self) -> list[str]:
        return sorted({self.root(name) for name in self.end_types})

    @cached_property
    def end_roots(self) -> list[int]:
        """For each end, the position of its type's root in `root_types`."""
        return [self.root_types.index(self.root(name)) for name in self.end_types]

    def value_kind(self, relation: int) -> ValueKind | None:
        return self.kinds.get(self.relations[relation].object_type)

    @cached_property
    def labels(self) -> list[str]:
        """Every label that a question can get."""
        types = {*self.end_types, *self.root_types} - self.kinds.keys()
        return sorted({*(r.label for r in self.relations), *map(name_label, types)})

    def to_state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "Schema":
        relations = tuple(Relation(**relation) for relation in state["relations"])
        return cls(relations, state["parents"], state["kinds"])


def name_label(type_name: str) -> str:
    return f"{type_name}.name"
