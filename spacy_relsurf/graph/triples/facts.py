"""What readers hand over: facts between keys, before types are settled and nodes numbered."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from ..origin import Origin
from ..schema import ValueKind

ENTITY_COLUMNS = dict.fromkeys(("type", "key", "name", "id"), pl.String)
_RECORD_COLUMNS = dict.fromkeys(("type", "key"), pl.String)
ALIAS_COLUMNS = dict.fromkeys(("type", "key", "alias"), pl.String)


@dataclass
class Column:
    """One relation's facts from one source. An empty type is still to be inferred."""

    name: str
    pairs: pl.DataFrame  # subject and object keys
    source: str
    subject_type: str = ""
    object_type: str = ""
    iri: str = ""
    decimal_mark: str | None = "."  # see Sheet
    # Where the source declares them: the objects' kind, and the numbers of some of their keys.
    kind: ValueKind | None = None
    values: dict[str, float] = field(default_factory=dict)
    is_read: bool = False  # its source settles its kind: with none, its objects are names

    def keys(self, side: int) -> pl.Series:
        return self.pairs.to_series(side)


@dataclass
class Facts:
    """A key is its own name, unless `entities` lists it. A null type there matches any type."""

    columns: list[Column] = field(default_factory=list)
    entities: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=ENTITY_COLUMNS))
    aliases: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=ALIAS_COLUMNS))
    parents: dict[str, str] = field(default_factory=dict)
    origin: Origin | None = None
    # The types and keys that are nodes even if no fact mentions them.
    records: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_RECORD_COLUMNS))

    def extend(self, other: "Facts") -> None:
        self.columns += other.columns
        self.entities = pl.concat([self.entities, other.entities])
        self.aliases = pl.concat([self.aliases, other.aliases])
        self.records = pl.concat([self.records, other.records])
        self.parents |= other.parents
        self.origin = other.origin or self.origin

    @cached_property
    def last_words(self) -> pl.DataFrame:
        """Each object of several words, as its `start` and its last `word`."""
        objects = pl.concat([column.pairs["object"] for column in self.columns]).unique()
        parts = objects.str.extract_groups(r"^(?<start>.+) (?<word>\p{L}+)$")
        return parts.struct.unnest().drop_nulls()

    def names(self, keys: list[str]) -> dict[str, str]:
        """The names of those keys that are not their own."""
        return dict(self.entities.filter(pl.col("key").is_in(keys)).select("key", "name").rows())


def sample(texts: pl.Series, size: int = 300) -> list[str]:
    """Some of the distinct texts, the same ones whatever their order."""
    distinct = texts.drop_nulls().unique()
    return sorted(distinct.gather(distinct.hash(0).arg_sort().head(size)))
