"""What a schema says of tables: their records' types, and their columns' kinds."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from ..records import Cells, Kind, Table
from ..schema import Schema
from .identity import header_words, relation_name
from .kinds import read_header, value_kind


@dataclass(frozen=True)
class Stated:
    schema: Schema = field(default_factory=lambda: Schema(()))
    open_kinds: Collection[str] = ()  # the types whose value kind it leaves to be inferred

    def relation_words(self, header: str, lang: str) -> str:
        """A header's words, left unparted if the schema has them so."""
        whole = header_words(header, "")
        is_known = any(relation.name == whole for relation in self.schema.relations)
        return whole if is_known else header_words(header, lang)

    def type(self, table: Table, guess: str, taken: Collection[str], lang: str) -> str:
        """The schema's name for a table's records, which holds even if the file is renamed."""
        headers = {self.relation_words(column.name, lang) for column in table.columns}
        names = headers | set(map(relation_name, headers))
        cover = Counter(r.subject_type for r in self.schema.relations if r.name in names)
        best = next((name for name, _ in cover.most_common() if name not in taken), guess)
        is_known = cover[guess] or guess in self.schema.end_types[::2]
        facts = len(table.columns) - max(len({*table.label, *table.key}), 1)
        return best if 2 * cover[best] >= facts and not is_known else guess

    def kind(self, subject: str, header: str, guess: Kind, cells: Cells, lang: str) -> Kind:
        name, schema = self.relation_words(header, lang), self.schema
        found = (r for r in schema.relations if (r.name, r.subject_type) == (name, subject))
        target = next((relation.object_type for relation in found), None)
        # The ids in a column of references may be numbers, though its objects are entities.
        if target is None or target in self.open_kinds or target in schema.end_types[::2]:
            return guess
        stated = schema.kinds.get(target)
        if stated == value_kind(read_header(header), guess):
            return guess
        if stated == "date" and not any(re.search(r"\d\D+\d|\d{5}", t) for t in cells.sample()):
            return "year"
        return stated or "text"
