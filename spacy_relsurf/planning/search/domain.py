"""What the planner asks of a trained model and its graph."""

import math
from collections import defaultdict

from ...detect.joint.lexicon import KINDS, Entry, role_names
from ...detect.joint.model import Model
from ...detect.joint.reading import Part
from ...detect.joint.tables import CUE, TYPE
from ...lang.normalize import fold, name_words, without_bracket
from .items import Item
from .relation_behaviour import Traits
from .wording import Grammar

_NEAR_MEANING = 2.5
_SURE_DEGREE = 7.5


class Domain:
    def __init__(self, model: Model, traits: list[Traits]) -> None:
        self.model, self.traits = model, traits
        self.graph, self.spelling = model.index.graph, model.index.spelling
        self.schema = schema = self.graph.schema
        self.grammar = Grammar(self.spelling.lang)
        # For each relation, the root types of its subject and its object.
        self.ends = [
            (schema.root(r.subject_type), schema.root(r.object_type)) for r in schema.relations
        ]
        # For each type, its relations: which end it is at, and the type at the other.
        self.touching: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        for relation, ends in enumerate(self.ends):
            for side in (1, 0):
                self.touching[ends[side]].append((relation, side, ends[1 - side]))
        self.priors: list[float] = model.decoder.tables.roles["prior"].tolist()
        self._roles = {name: role for role, name in enumerate(role_names(schema))}
        self._meanings: dict[str, list[Entry]] = defaultdict(list)
        for entry in model.entries:
            if KINDS[entry.kind] in (CUE, TYPE):
                self._meanings[fold(entry.phrase)].append(entry)

    def types_of(self, phrase: str) -> list[str]:
        return [entry.target for entry in self._best(phrase, TYPE)]

    def is_type_name(self, phrase: str) -> bool:
        return any(entry.source == "schema" for entry in self._best(phrase, TYPE))

    def relations_of(self, phrase: str) -> list[int]:
        return [self._roles[entry.target] for entry in self._best(phrase, CUE)]

    def _best(self, phrase: str, kind: int) -> list[Entry]:
        entries = self._meanings.get(fold(phrase), [])
        least = entries[0].weight - _NEAR_MEANING if entries else 0.0
        return [entry for entry in entries if KINDS[entry.kind] == kind and entry.weight >= least]

    def words_of(self, relation: int) -> list[str]:
        named = self.schema.relations[relation]
        return name_words(self.model.readable_names.get(named.label, named.name))

    def is_loop(self, relation: int) -> bool:
        return self.ends[relation][0] == self.ends[relation][1]

    def measures(self, word: str) -> tuple[dict[int, float], dict[int, int]]:
        """The relations that an adjective of degree can measure: their costs, and its signs."""
        costs: dict[int, float] = {}
        signs: dict[int, int] = {}
        phrases = [word, *(how + word for how in self.grammar.classes.get("how", ()))]
        for entry in (entry for phrase in phrases for entry in self._meanings.get(phrase, [])):
            relation = self._roles[entry.target]
            if KINDS[entry.kind] == CUE and (kind := self.schema.value_kind(relation)):
                cost = max(_SURE_DEGREE - entry.weight, 0.0)
                costs[relation] = min(cost, costs.get(relation, math.inf))
                signs[relation] = self.sign_of(word, relation, kind)
        return costs, signs

    def sign_of(self, word: str, relation: int, kind: str) -> int:
        """ "Old" is more of an age, and less of a date."""
        nouns = {kind, *self.words_of(relation)}
        return max(
            self.grammar.degrees[word],
            key=lambda degree: (
                len(nouns & set(degree.measures)),
                degree.measures[0] != "date",
            ),
        ).sign

    def measurable(self, item: Item) -> dict[int, float]:
        """The relations to values that a cue or a type word may mean, if its likeliest is one."""
        if item.kind == "type":
            typed = (r for r, (_, type_name) in enumerate(self.ends) if type_name == item.types[0])
            relations = dict.fromkeys(typed, 1.0) | item.relations
        elif item.kind == "relation" and self.schema.value_kind(item.parts[0].relation or 0):
            relations = item.relations
        elif item.kind == "plain":  # "highest paid"
            relations = dict.fromkeys(self.relations_of(item.parts[0].text), 0.0)
        else:
            return {}
        return {r: cost for r, cost in relations.items() if self.schema.value_kind(r)}

    def is_plural(self, text: str) -> bool:
        return text.lower().endswith(tuple(self.grammar.classes.get("plural_endings", ())))

    def is_inflected(self, name: Part) -> bool:
        written = without_bracket(self.graph.names[name.nodes[0]]) if name.nodes else name.text
        return self.is_plural(name.text) and not self.is_plural(written)
