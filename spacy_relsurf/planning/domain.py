"""What the planner asks of a trained model and its graph."""

import math
from collections import defaultdict

from ..detect.joint.lexicon import Entry, role_names
from ..detect.joint.model import Model
from ..detect.joint.reading import Part
from ..names.normalize import fold, name_words, without_bracket
from ..names.quantities import Quantity
from .items import Item
from .refusal import Refusal
from .traits import Traits
from .wording import Grammar

_NEAR_MEANING = 2.5


class Domain:
    def __init__(self, model: Model, traits: list[Traits]) -> None:
        self.model = model
        self.graph, self.spelling, self.traits = model.index.graph, model.index.spelling, traits
        self.schema = schema = self.graph.schema
        self.grammar = Grammar(self.spelling.lang)
        self.ends = [
            (schema.root(r.subject_type), schema.root(r.object_type)) for r in schema.relations
        ]
        self.priors: list[float] = model.decoder.tables.roles["prior"].tolist()
        self._roles = {name: role for role, name in enumerate(role_names(schema))}
        self._meanings: dict[str, list[Entry]] = defaultdict(list)
        for entry in model.entries:
            if entry.kind not in ("filler", "before", "bias"):
                self._meanings[fold(entry.phrase)].append(entry)
        language = self.grammar.language
        typed = {word for group in language.stands_for.values() for word in group}
        self.typed_question_words = typed & set(language.syntax.get("asks", [])) - set(
            language.syntax.get("how", [])
        )

    def types_of(self, phrase: str) -> list[str]:
        return [e.target for e in self._best(phrase) if e.kind not in ("cue", "verb")]

    def relations_of(self, phrase: str) -> list[int]:
        return [self._roles[e.target] for e in self._best(phrase) if e.kind in ("cue", "verb")]

    def _best(self, phrase: str) -> list[Entry]:
        entries = self._meanings.get(fold(phrase), [])
        return [entry for entry in entries if entry.weight >= entries[0].weight - _NEAR_MEANING]

    def measures(self, word: str) -> dict[int, tuple[float, int]]:
        """The relations that an adjective of degree can measure, each with a cost and a sign."""
        degrees = self.grammar.degrees.get(fold(word), [])
        phrases = [word, *(how + word for how in self.grammar.language.syntax.get("how", []))]
        found: dict[int, tuple[float, int]] = {}
        for entry in (e for phrase in phrases for e in self._meanings.get(fold(phrase), [])):
            relation = self._roles[entry.target]
            if degrees and entry.kind == "cue" and (kind := self.schema.value_kind(relation)):
                # "Old" is more of an age, and less of a date.
                nouns = {kind, *name_words(self.schema.relations[relation].name)}
                degree = max(
                    degrees, key=lambda d: (len(nouns & set(d.measures)), "date" not in d.measures)
                )
                cost = min(max(7.5 - entry.weight, 0.0), found.get(relation, (math.inf,))[0])
                found[relation] = (cost, degree.sign)
        return found

    def measurable(self, item: Item) -> dict[int, float]:
        """The relations to values among those that a cue or a type word may mean."""
        typed = {
            r: 1.0
            for r, (_, kind) in enumerate(self.ends)
            if item.kind == "type" and kind in item.types[:1]
        }
        relations = typed | item.relations
        chosen = next((part.relation for part in item.parts if part.relation is not None), None)
        if chosen is not None and not self.schema.value_kind(chosen):
            return {}
        return {r: cost for r, cost in relations.items() if self.schema.value_kind(r)}

    def is_plural(self, text: str) -> bool:
        return text.lower().endswith(tuple(self.grammar.language.syntax.get("plural_endings", [])))

    def is_inflected(self, name: Part) -> bool:
        written = without_bracket(self.graph.names[name.nodes[0]]) if name.nodes else ""
        return self.is_plural(name.text) and not self.is_plural(written)

    def unit_scale(self, quantity: Quantity, relation: int, text: str) -> float:
        """What turns a spoken quantity into the relation's own units."""
        label, currency = self.schema.relations[relation].label, self.traits[relation].currency
        kind, words = (
            self.schema.value_kind(relation),
            name_words(self.schema.relations[relation].name),
        )
        language = self.grammar.language
        signs = [sign for sign, names in language.currencies.items() if set(names) & set(words)]
        currency = currency or "".join(signs)
        if math.isnan(quantity.low):
            problem = "is no one period. Give the year, and the month by name"
        elif quantity.currency and currency and quantity.currency != currency:
            problem = f"is in another currency than {label}, which is in {currency}"
        elif (kind == "date") != (quantity.kind == "date"):
            if quantity.kind == "date" and text.isdecimal():
                return 1 / 10_000
            problem = f"is no value of {label}"
        elif quantity.kind == "duration" and kind != "duration":
            if units := [language.minutes[word] for word in words if word in language.minutes]:
                return 1 / units[0]
            problem = f"can't be compared with {label}, whose unit is not known"
        else:
            return 1.0
        raise Refusal("unsupported", f"'{text}' {problem}.", (text,))
