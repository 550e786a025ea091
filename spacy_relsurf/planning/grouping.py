"""Groups a reading's parts into items. Every word that carries meaning is used, or refused."""

import math
from dataclasses import replace

from ..detect.joint.reading import Part
from ..names.normalize import fold
from ..query.plan import Range
from .domain import Domain
from .items import Item
from .refusal import Refusal, not_understood
from .wording import Operator, Wording

_BOUNDS = ("more", "less", "at_least", "at_most")
_OTHER_RELATION = 2.0  # for preferring a meaning that the reading did not choose
_MOST_LISTED = 100


class Grouper:
    def __init__(self, wording: Wording, domain: Domain) -> None:
        self.wording, self.domain = wording, domain
        self.used: set[Operator] = set()
        self.items: list[Item] = []
        self.leftovers: list[Part] = []

    def group(self) -> list[Item]:
        for part in self._parts():
            self._add(part)
        self._add_rankings()
        self.items.sort(key=lambda item: item.start)
        self._join_qualifiers()
        self._join_measures()
        self._bound_values()
        self._coordinate()
        self._refuse_leftovers()
        return self.items

    def take(self, start: int, end: int, *names: str) -> Operator | None:
        operator = self.wording.between(start, end, *names)
        if operator is None or operator in self.used:
            return None
        self.used.add(operator)
        return operator

    def _parts(self) -> list[Part]:
        """The reading's parts, and the question words that it passed over."""
        wording, parts = self.wording, list(self.wording.reading.parts)
        covered = {i for part in parts for i in range(part.start, part.end)}
        for i, word in enumerate(wording.words):
            if i in covered or wording.is_a(i + 1, "modal"):
                continue
            if word in self.domain.typed_question_words:
                parts.append(Part(i, i + 1, word, "type", marked=True))
        return sorted(parts, key=lambda part: part.start)

    def _add(self, part: Part) -> None:
        wording, domain = self.wording, self.domain
        item = Item("name", part.start, part.end, [part], [part.type], nodes=part.nodes)
        item.relations = {} if part.relation is None else {part.relation: 0.0}
        degrees = wording.grammar.degrees.get(wording.words[part.end - 1], [])
        if part.kind == "value":
            if len(part.text) > 1 and self._is_pronoun(part):
                return
            item.kind = "value"
        elif part.kind == "name":
            pass
        elif degrees and self._add_degree(item, degrees[0].grade):
            return
        elif part.kind == "plain" or self._is_operator(part):
            self.leftovers.append(part)
            return
        elif part.kind == "type":
            item.kind, item.is_question_word = "type", wording.holds(part.start, part.end, "asks")
            item.is_plural = (
                part.marked and not item.is_question_word and domain.is_plural(part.text)
            )
            item.types = list(
                dict.fromkeys([*filter(None, item.types), *domain.types_of(part.text)])
            )
            if not item.types:
                self.leftovers.append(part)
                return
        else:
            assert part.relation is not None
            item.kind, item.is_plural = "relation", domain.is_plural(part.text)
            item.relations = (
                dict.fromkeys(domain.relations_of(part.text), _OTHER_RELATION) | item.relations
            )
            if (traits := domain.traits[part.relation]).yes:
                item.kind, item.nodes, item.is_choice = "name", tuple(traits.yes), True
        self.items.append(item)

    def _is_pronoun(self, part: Part) -> bool:
        """The "one" of "the longest one"."""
        wording = self.wording
        is_counted = any(
            other.start == part.end and other.kind == "cue" for other in wording.reading.parts
        )
        is_bound = wording.between(part.start - 3, part.start, "than", *_BOUNDS)
        return fold(part.text) in wording.grammar.classes.get("pronoun", ()) and not (
            is_counted or is_bound
        )

    def _join_qualifiers(self) -> None:
        """Of two nouns side by side the second is what is meant: "price range", "book prices"."""
        wording = self.wording
        heads = {
            item.start: item
            for item in self.items
            if item.kind == "relation" and not item.parts[0].marked
        }
        for part in list(self.leftovers):
            if (
                part.end in heads
                and self.domain.relations_of(part.text)
                and not wording.grammar.degrees.get(fold(part.text))
            ):
                heads[part.end].start = part.start
                self.leftovers.remove(part)
        for item in self.items:
            head = heads.get(item.end + wording.is_a(item.end, "possessive"))
            if item.kind == "type" and head and not item.is_plural and not item.is_question_word:
                # In "which book costs", the second word is a verb.
                item.qualifies = not wording.is_a(item.start - 1, "asks") or wording.is_a(
                    head.end, "auxiliary"
                )

    def _is_operator(self, part: Part) -> bool:
        """An operator that the decoder also took for a hint, as "how many" is of numbers."""
        operator = self.wording.between(part.start, part.end + 1, "count")
        return operator is not None and operator.start == part.start and operator.end >= part.end

    def _add_degree(self, item: Item, grade: int) -> bool:
        """Whether the part is an adjective of degree that needs no item of another kind."""
        wording, [part] = self.wording, item.parts
        if part.source in ("schema", "synonyms") and not self.domain.measures(part.text):
            return False
        grading = (
            self.take(part.start - 1, part.end - 1, "most", "least", "more", "less")
            if not grade
            else None
        )
        if not grade and not grading:
            if not wording.is_a(part.start, "how") and part.kind != "type":
                self.leftovers.append(replace(part, kind="plain"))  # "large" sets no threshold
            return not wording.is_a(part.start, "how") and part.kind != "type"
        self.take(part.start, part.end, "most", "least", "more", "less")
        flip = -1 if grading and grading.names & {"least", "less"} else 1
        measures = self.domain.measures(wording.words[part.end - 1])
        item.kind, item.start = "degree", grading.start if grading else item.start
        item.relations = {r: cost for r, (cost, _) in measures.items()}
        item.signs = {r: sign * flip for r, (_, sign) in measures.items()}
        item.sign = flip * wording.grammar.degrees[wording.words[part.end - 1]][0].sign
        is_comparative = grade == 1 or bool(grading and grading.names & {"more", "less"})
        item.top = 0 if is_comparative else 1
        self.items.append(item)
        return True

    def _add_rankings(self) -> None:
        """Operators that rank, or compare with a name, by whatever follows them."""
        wording = self.wording
        taken = {i for item in self.items for i in range(item.start, item.end)}
        for operator in wording.operators:
            if operator in self.used or operator.start in taken:
                continue
            item = Item("degree", operator.start, operator.end)
            item.sign = -1 if operator.names & {"least", "less", "order"} else 1
            if operator.names & {"more", "less"} and self._compares_with_name(operator):
                item.top = 0
            elif "order" in operator.names:
                item.top = None
            elif not operator.names & {"most", "least"}:
                continue
            item.counts = wording.is_a(operator.start, "quantity")
            self.used.add(operator)
            self.items.append(item)

    def _compares_with_name(self, operator: Operator) -> bool:
        than = self.wording.between(operator.end, operator.end + 4, "than")
        after = [item for item in self.items if than and item.start >= than.end]
        return bool(after) and after[0].kind != "value"

    def _join_measures(self) -> None:
        """Give each degree the measure that is named with it, and its number: "3 highest prices"."""
        wording, items = self.wording, self.items
        for item in [item for item in items if item.kind == "degree"]:
            at = items.index(item)
            if item.top == 1:
                self._take_top(item)
                at = items.index(item)
            if self.take(item.end, item.end + 3, "count"):
                item.counts = True
            beside = [
                i
                for i in items[at + 1 : at + 2]
                if i.start <= wording.next_word(item.end) + 2 * item.counts
            ]
            beside += [
                i for i in items[at + 1 :] if wording.is_a(i.start - 1, "agent") and item.top == 1
            ]
            beside += [
                i
                for i in items[max(at - 1, 0) : at]
                if item.top == 0 or i.end == item.start and i.parts and i.parts[0].marked
            ]
            for other in beside:
                measures = self.domain.measurable(other)
                if other.kind in ("relation", "type") and measures and not other.is_question_word:
                    item.relations, item.measure_said, item.counts = measures, True, False
                    item.signs = {r: item.signs.get(r, item.sign) for r in measures}
                    item.parts += other.parts
                    if other.start == item.end:
                        item.end = other.end
                    items.remove(other)
                    break

    def _take_top(self, degree: Item) -> None:
        """A small whole number beside a superlative says how many to give."""
        numbers = [(part.start, part.end, part) for part in self.leftovers]
        numbers += [(i.start, i.end, i.parts[0]) for i in self.items if i.kind == "value"]
        for start, end, part in numbers:
            digits = self.domain.spelling.key(part.text)
            if (
                (end == degree.start or start == degree.end)
                and digits.isdecimal()
                and 0 < int(digits) <= _MOST_LISTED
            ):
                degree.top, degree.parts = int(digits), [*degree.parts, part]
                degree.start, degree.end = min(start, degree.start), max(end, degree.end)
                self.leftovers = [other for other in self.leftovers if other is not part]
                self.items[:] = [
                    item for item in self.items if item is degree or part not in item.parts
                ]
                break
        for other in self.items:  # "top 3 longest"
            if other.kind == "degree" and other.end == degree.start and not other.relations:
                degree.top = other.top if degree.top == 1 else degree.top
                self.items.remove(other)
                break

    def _bound_values(self) -> None:
        wording, items, at = self.wording, self.items, 0
        while at < len(items):
            item, before = items[at], items[at - 1] if at else None
            floor = before.end if before else 0
            if before and before.kind == "degree" and before.top == 0:
                self.take(floor, item.start, "than")
                if item.kind == "value":
                    relation = min(before.relations, key=before.relations.__getitem__, default=None)
                    if before.measure_said or next(iter(item.relations)) not in before.relations:
                        item.relations = {relation: 0.0} if relation is not None else item.relations
                    sign = before.signs.get(next(iter(item.relations)), before.sign)
                    self._set_range(item, "more" if sign > 0 else "less")
                    item.start, item.parts = before.start, [*item.parts, *before.parts]
                    items.remove(before)
                    continue
                if item.kind == "type" and at + 1 < len(items) and items[at + 1].kind == "name":
                    items.remove(item)
                    continue
                if item.kind == "name":
                    before.than = items.pop(at)
                    if at < len(items) and items[at].kind == "type" and items[at].start == item.end:
                        items.pop(at)
                    continue
            if item.kind == "value" and item.within is None:
                if before and before.kind == "value" and self._closes_range(before, item):
                    items.remove(item)
                    continue
                ceiling = min(
                    items[at + 1].start if at + 1 < len(items) else math.inf, item.end + 4
                )
                bound = self.take(max(floor, item.start - 5), item.start, *_BOUNDS)
                if not bound and (
                    after := wording.between(item.end, int(ceiling), "at_least", "at_most")
                ):
                    bound = (
                        self.take(after.start, after.end, *_BOUNDS)
                        if after.end - after.start > 1
                        else None
                    )
                self.take(floor, item.start, "than")
                self._set_range(item, next(iter(bound.names & set(_BOUNDS))) if bound else "")
            at += 1

    def _closes_range(self, low: Item, high: Item) -> bool:
        wording = self.wording
        opens = wording.between(0, low.start, "between")
        gap = [word for word in wording.words[low.end : high.start] if word]
        is_range = not gap or (len(gap) == 1 and wording.holds(low.end, high.start, "range"))
        if not is_range or (wording.between(low.end, high.start, "and") and not opens):
            return False
        self.take(0, low.start, "between")
        self.take(low.end, high.start, "and", "at_most")
        if high.parts[0].weight > low.parts[0].weight:
            low.relations = high.relations
        high.relations = low.relations
        self._set_range(low, "")
        self._set_range(high, "")
        assert low.within and high.within
        first, last = low.parts[0].quantity, high.parts[0].quantity
        assert first and last
        if first.kind == "number" and (scale := self._shared_scale(first.low, high)):
            low.within = Range(first.low * scale, first.low * scale)
        bounds = sorted([low.within.low, low.within.high, high.within.low, high.within.high])  # type: ignore[type-var]
        low.within, low.end, low.parts = (
            Range(bounds[0], bounds[-1]),
            high.end,
            low.parts + high.parts,
        )
        return True

    def _shared_scale(self, low: float, high: Item) -> float:
        """In "between 2 and 3 million", the last word goes with both numbers."""
        said = self.domain.spelling.word(
            self.wording.reading.tokens[high.start]
        ) or self.domain.spelling.word(self.wording.reading.tokens[high.start + 1])
        assert high.within and high.within.low is not None
        digits = "".join(c for c in said if c in "0123456789.")
        return high.within.low / float(digits) if digits and 0 < low < float(digits) else 0.0

    def _set_range(self, item: Item, bound: str) -> None:
        quantity, [relation] = item.parts[0].quantity, item.relations
        assert quantity is not None
        scale = self.domain.unit_scale(quantity, relation, item.parts[0].text)
        low, high = quantity.low * scale, quantity.high * scale
        item.types = [self.domain.ends[relation][1]]
        item.within = {
            "": Range(low, high),
            "more": Range(low=high, low_open=True),
            "less": Range(high=low, high_open=True),
            "at_least": Range(low=low),
            "at_most": Range(high=high),
        }[bound]

    def _coordinate(self) -> None:
        items, at = self.items, 0
        while at < len(items):
            item, before = items[at], items[at - 1] if at else None
            floor = before.end if before else 0
            item.negated = bool(self.take(floor, item.start, "not"))
            if before:
                item.after_or = bool(self.take(floor, item.start, "or"))
                has_comma = "," in self.wording.reading.tokens[floor : item.start]
                item.after_and = bool(self.take(floor, item.start, "and")) or has_comma
            if before and (item.after_or or item.after_and) and self._merge(before, item):
                items.pop(at)
            else:
                at += 1

    def _merge(self, first: Item, second: Item) -> bool:
        """Join two names into one set, or two relations that share their names."""
        if first.kind != second.kind or second.start - first.end > 3:
            return False
        if first.kind == "name" and first.types == second.types:
            relation = next(iter(first.relations), None)
            is_union = (
                second.after_or
                or first.negated
                or relation is None
                or self.domain.traits[relation].is_single
            )
            is_union |= self._lists_alternatives(second)
            is_union |= all(self.domain.is_inflected(item.parts[0]) for item in (first, second))
            if not is_union or (second.negated and not first.negated):
                second.relations = first.relations if not second.negated else second.relations
                return False
            first.nodes, first.is_choice = (*first.nodes, *second.nodes), True
            first.is_either = second.after_or
        elif first.kind == "relation" and not second.negated:
            one, other = (item.parts[0].relation for item in (first, second))
            assert one is not None and other is not None
            if self.domain.ends[one] != self.domain.ends[other]:
                return False
            first.relations, first.is_either = {one: 0.0}, second.after_or
            first.also += [other] if other != one else []
        else:
            return False
        first.end, first.parts = second.end, first.parts + second.parts
        return True

    def _lists_alternatives(self, item: Item) -> bool:
        """Whether a comma stands in a list that ends with "or"."""
        after = self.wording.between(item.end, item.end + 6, "or", "and")
        return self.wording.reading.tokens[item.start - 1] == "," and bool(
            after and "or" in after.names
        )

    def _refuse_leftovers(self) -> None:
        wording = self.wording
        spoken = {i for operator in wording.operators for i in range(operator.start, operator.end)}
        spoken |= {i for item in self.items for i in range(item.start, item.end)}
        loose = [part.text for part in self.leftovers if part.start not in spoken]
        # "What kind" asks for something, unless a cue says what.
        starts = {item.start for item in self.items if item.kind == "relation"}
        loose += [
            wording.text(i - 1, i + 1)
            for i in range(len(wording.words))
            if wording.is_a(i, "kind")
            and wording.is_a(i - 1, "asks")
            and i not in spoken
            and wording.next_word(i + 2) not in starts
        ]

        inside = {i for item in self.items for i in range(item.start, item.end)}
        for operator in wording.operators:
            if (
                operator not in self.used
                and operator.start not in inside
                and operator.names & {"not", "or", "between", "less", "at_least", "at_most"}
            ):
                loose.append(wording.text(operator.start, operator.end))
        loose += [
            wording.text(i.start, i.end)
            for i in self.items
            if i.kind == "degree" and i.top == 0 and not i.than
        ]
        if loose:
            raise not_understood(*loose)
        if not self.items:
            raise Refusal("out_of_scope", "The question mentions nothing in the graph.")
