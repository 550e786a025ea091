"""From a reading to the cheapest plan that uses all of it."""

from dataclasses import dataclass, replace

from ..detect.joint.reading import Part, Reading
from ..query.plan import AnyOf, Ask, Comparison, Condition, Link, Node, Plan, Ranking, Step
from .domain import Domain
from .finishing import Draft, Finisher, shared_ends
from .grouping import Grouper
from .items import Item
from .refusal import Refusal, not_understood
from .sketch import Edge, Sketch, Sketcher, Variable
from .wording import Wording

MAX_ITEMS = 12
_MAX_COST = 9.0
_SURE_CUE, _FAINT_CUE, _SURE_NAME = 4.0, 2.5, 2.0
_GUESSED = ("vectors", "log", "documents", "surface", "context")


@dataclass
class Planned:
    """A draft, from which plans can be made for any choice among namesakes."""

    draft: Draft
    wording: Wording
    domain: Domain
    question_word: int | None

    @property
    def reading(self) -> Reading:
        return self.wording.reading

    def namesakes(self) -> dict[int, tuple[int, ...]]:
        """By variable, the nodes of each name that fits several. "Named X" means them all."""
        return {
            number: item.nodes
            for number, (_, _, item, _) in enumerate(self.draft.sketch.variables)
            if item
            and len(item.nodes) > 1
            and not item.is_choice
            and not self.wording.is_a(item.start - 1, "naming")
        }

    def relations(self) -> set[int]:
        edges, ranks = self.draft.sketch.edges, self.draft.ranks
        found = {edge.relation for edge in edges} | {r for e in edges if e.cue for r in e.cue.also}
        return found | {rank.relation for rank in ranks if rank.relation is not None}

    def members(self, variable: int, chosen: dict[int, tuple[int, ...]]) -> Plan:
        """The plan for which of a variable's nodes meet the rest of the question."""
        return Plan(_Builder(self, chosen).node(variable, ()))

    def plan(self, chosen: dict[int, tuple[int, ...]]) -> Plan:
        builder, sketch, targets = _Builder(self, chosen), self.draft.sketch, self.draft.targets
        if not targets or self._is_yes_or_no():
            named = [
                n for n, v in enumerate(sketch.variables) if v.fixed and v.fixed.kind == "name"
            ]
            subjects = [n for n in named if any(edge.subject == n for edge in sketch.edges)]
            root = builder.node([*subjects, *named, 0][0], ())
            return Plan(root, "exists" if sketch.edges and self._is_yes_or_no() else "describe")
        if (measure := self._asked_measure()) is not None:
            return Plan(builder.node(targets[0], ()), through=(Step(measure),))
        edges = [edge for target in targets for edge in sketch.edges_at(target)]
        is_leaf = (
            len(edges) == len(targets)
            and not edges[0].negated
            and not sketch.variables[targets[0]].fixed
        )
        hub = edges[0].other(targets[0]) if is_leaf else targets[0]
        is_measured = any(
            r.variable == targets[0] or (r.variable == hub and r.relation is None)
            for r in self.draft.ranks
        )
        if not is_leaf or is_measured or builder.excluded(targets[0]):
            return Plan(builder.node(targets[0], ()), self._ask(None))
        steps = tuple(
            Step(relation, inverse=edge.object == hub)
            for edge in edges
            for relation in (edge.relation, *(edge.cue.also if edge.cue else ()))
        )
        root = builder.node(hub, tuple(edges))
        if (
            edges[0].cue
            and edges[0].cue.also
            and not edges[0].cue.is_either
            and (edges[0].cue.parts[0].marked or steps[0].inverse)
        ):
            return Plan(builder.node(targets[0], ()), self._ask(None))  # one who did both
        is_one = root.named is not None or root.is_cut
        is_amount = self.domain.schema.value_kind(steps[0].relation) not in (None, "date")
        return Plan(root, self._ask(is_one if is_amount and not steps[0].inverse else None), steps)

    def _asked_measure(self) -> int | None:
        """ "What is the highest price" asks for the price, not for what has it."""
        target, wording = self.draft.sketch.variables[self.draft.targets[0]], self.wording
        for variable, degree, relation in self.draft.ranks:
            is_first = all(
                part.start >= degree.start for part in self.reading.parts if part.kind != "plain"
            )
            is_asked = (
                is_first and wording.is_a(self.question_word or 0, "asks") and degree.measure_said
            )
            if (
                variable == self.draft.targets[0]
                and is_asked
                and not degree.than
                and not (target.word and target.word.start == degree.end)
            ):
                return relation if wording.holds(0, degree.start, "copula") else None
        return None

    def _ask(self, is_one_amount: bool | None) -> Ask:
        """`is_one_amount` is None unless the answers are amounts."""
        said = {name for operator in self._free_operators() for name in operator.names}
        if is_one_amount is None:
            if "mean" in said:
                raise Refusal("unsupported", "Only amounts have an average.")
            return "count" if "count" in said else "list"
        if "mean" in said:
            return "mean"
        return "sum" if "sum" in said or ("count" in said and not is_one_amount) else "list"

    def _free_operators(self) -> list:
        cues = [
            part for part in self.reading.parts if part.kind == "cue" and part.source == "schema"
        ]
        degrees = [rank.degree for rank in self.draft.ranks]
        return [
            operator
            for operator in self.wording.operators
            if not any(cue.start <= operator.start < cue.end for cue in cues)
            and not any(
                degree.counts and degree.start <= operator.start <= degree.end + 1
                for degree in degrees
            )
        ]

    def _is_yes_or_no(self) -> bool:
        wording = self.wording
        if self.question_word is not None or not wording.is_a(wording.next_word(0), "auxiliary"):
            return False
        variables = self.draft.sketch.variables
        if any(variables[target].fixed for target in self.draft.targets):  # "is it A or B"
            return False
        return not self.draft.targets or not wording.holds(0, len(wording.words), "indefinite")


class _Builder:
    def __init__(self, planned: Planned, chosen: dict[int, tuple[int, ...]]) -> None:
        self.planned, self.sketch, self.chosen = planned, planned.draft.sketch, chosen

    def named(self, number: int) -> tuple[int, ...] | None:
        item = self.sketch.variables[number].fixed
        return self.chosen.get(number, item.nodes) if item and item.kind == "name" else None

    def excluded(self, number: int) -> tuple[int, ...]:
        """Nobody is their own fellow."""
        wording = self.planned.wording
        if self.named(number) or not wording.between(0, len(wording.words), "same", "other"):
            return ()
        twins = [a + b - number for a, b in shared_ends(self.sketch) if number in (a, b)]
        return tuple(node for twin in twins for node in self.named(twin) or ())

    def node(self, number: int, above: tuple[Edge, ...]) -> Node:
        variable, ranks = self.sketch.variables[number], self.planned.draft.ranks
        conditions: list[Condition] = []
        ranking = None
        for edge in self.sketch.edges_at(number):
            if edge in above:
                continue
            child = edge.other(number)
            link = Link(
                edge.relation, self.node(child, (edge,)), edge.object == number, edge.negated
            )
            links = [
                link,
                *(replace(link, relation=r) for r in (edge.cue.also if edge.cue else ())),
            ]
            counted = [r.degree for r in ranks if r.variable == child and r.relation is None]
            if counted:
                ranking = Ranking(link, counted[0].sign > 0, counted[0].top)
            elif edge.item.after_or and conditions and not isinstance(conditions[-1], Comparison):
                last = conditions.pop()
                conditions.append(
                    AnyOf((*(last.links if isinstance(last, AnyOf) else [last]), *links))
                )  # type: ignore[arg-type]
            elif edge.cue and edge.cue.is_either and not edge.negated:
                conditions.append(AnyOf(tuple(links)))
            else:
                conditions += links
        for _, degree, relation in (rank for rank in ranks if rank.variable == number):
            if relation is None:
                continue
            is_more = degree.signs[relation] > 0
            if degree.than:
                other = Node(degree.than.types[0], degree.than.nodes[:1])
                operator = (
                    ("<=" if is_more else ">=") if degree.negated else ">" if is_more else "<"
                )
                conditions.append(Comparison(relation, operator, other))  # type: ignore[arg-type]
            else:
                is_listing = (
                    degree.top == 1
                    and bool(variable.word and variable.word.is_plural)
                    and not degree.measure_said
                    and not above
                    and variable.word.start >= degree.end
                )
                ranking = Ranking(relation, is_more, None if is_listing else degree.top)
        within = variable.fixed.within if variable.fixed else None
        return Node(
            variable.type,
            self.named(number),
            self.excluded(number),
            within,
            tuple(conditions),
            ranking,
        )


def plan_reading(reading: Reading, domain: Domain) -> Planned:
    """Raises `Refusal` rather than leave out anything that the question says."""
    wording = Wording(reading, domain.grammar)
    _check_scope(reading)
    grouped = Grouper(wording, domain).group()
    if len(grouped) > MAX_ITEMS:
        raise Refusal("unsupported", f"The question has more than {MAX_ITEMS} parts. Split it.")
    degrees = [item for item in grouped if item.kind == "degree"]
    items = [item for item in grouped if item.kind != "degree"]
    degrees += _superlatives_in_names(items, wording, domain)
    if (
        len(items) == 2
        and items[0].is_question_word
        and items[1].types[0] in items[0].types
        and not items[1].relations
        and wording.words[items[0].start] in domain.grammar.language.stands_for.get("person", [])
    ):
        items = items[1:]  # "who is X"
    finisher = Finisher(items, degrees, wording, domain)
    sketches = (
        Sketcher(items, wording, domain).search() if items else _blank_sketches(degrees, domain)
    )
    drafts = [draft for sketch in sketches for draft in finisher.drafts(sketch)]
    draft = min(drafts, key=lambda draft: draft.cost, default=None)
    if draft is None or draft.cost > _MAX_COST + 0.5 * len(items):
        said = ", ".join(f"'{wording.text(item.start, item.end)}'" for item in grouped)
        raise Refusal("unsupported", f"No query that the schema allows joins {said}.")
    _check_draft(draft, items, wording)
    return Planned(draft, wording, domain, finisher.question_word)


def _blank_sketches(degrees: list[Item], domain: Domain) -> list[Sketch]:
    """A superlative alone ranks whatever has its measure."""
    types = dict.fromkeys(domain.ends[relation][0] for d in degrees for relation in d.relations)
    return [Sketch(variables=(Variable(type_name, 0),)) for type_name in types]


def _superlatives_in_names(items: list[Item], wording: Wording, domain: Domain) -> list[Item]:
    """A relation named with a superlative ranks its subjects too, unless one of them is named."""
    found = []
    for item in items:
        degrees = wording.grammar.degrees.get(wording.words[item.start], [])
        if item.kind != "relation" or item.is_plural or not degrees or degrees[0].grade != 2:
            continue
        subject = domain.ends[next(iter(item.parts)).relation or 0][0]
        measures = {
            r: m
            for r, m in domain.measures(wording.words[item.start]).items()
            if domain.ends[r][0] == subject
        }
        if measures:
            relations = {
                r: cost + (wording.words[item.start] not in domain.schema.relations[r].name) * 3
                for r, (cost, _) in measures.items()
            }
            signs = {r: sign for r, (_, sign) in measures.items()}
            found.append(
                Item(
                    "degree",
                    item.start,
                    item.end,
                    relations=relations,
                    signs=signs,
                    measure_said=True,
                    within_cue=item,
                )
            )
    return found


def _check_scope(reading: Reading) -> None:
    parts = reading.parts
    solid = [p for p in parts if p.kind in ("cue", "type", "name") and p.weight >= _SURE_NAME]
    loose = [part for part in parts if part.kind in ("plain", "unknown")]
    if (
        not any(part.kind != "plain" for part in parts)
        or (loose and not solid)
        or len(loose) > 2 * len(solid)
    ):
        raise Refusal("out_of_scope", "The question is not about anything in the graph.")
    if unknown := tuple(part.text for part in parts if part.kind == "unknown"):
        listed = " or ".join(f"'{text}'" for text in unknown)
        raise Refusal("unknown_name", f"The graph has nothing named {listed}.", unknown)


def _check_draft(draft: Draft, items: list[Item], wording: Wording) -> None:
    """A faint guess at a word's meaning may agree with other words, but may not stand alone."""
    sketch = draft.sketch
    for number, edge in enumerate(sketch.edges):
        cues = [
            item
            for at, item in enumerate(items)
            if item.kind == "relation" and sketch.homes[at] == number
        ]
        ends = [sketch.variables[end] for end in (edge.subject, edge.object)]
        is_backed = bool(
            ends[1].word or any(wording.between(cue.start - 2, cue.start, "count") for cue in cues)
        )
        for cue in cues:
            part = cue.parts[0]
            agents = [
                i
                for i in items
                if i.start == cue.end + 1 and i.kind == "name" and wording.is_a(cue.end, "agent")
            ]
            if (
                agents
                and part.marked
                and part.source == "schema"
                and all(end.fixed is not agents[0] for end in ends)
                and not ends[1].word
            ):
                name = agents[0].parts[0].text
                raise Refusal(
                    "unknown_name", f"The graph has nobody named '{name}' in that role.", (name,)
                )
            if part.source not in _GUESSED or wording.is_a(part.start, "light"):
                continue
            is_adjective = any(item.kind == "type" and item.start == cue.end for item in items)
            if part.weight < _SURE_CUE and (
                cue in draft.idle or (is_adjective and part.source == "log")
            ):
                raise not_understood(part.text)
        if (
            cues
            and sum(cue.parts[0].weight for cue in cues) < _FAINT_CUE
            and not is_backed
            and not ends[1].fixed
        ):
            raise not_understood(*(cue.parts[0].text for cue in cues))
    is_anchored = draft.ranks or any(variable.fixed for variable in sketch.variables)
    is_general = any(item.is_plural for item in items) or wording.between(
        0, len(wording.words), "count", "sum", "mean"
    )
    if not is_anchored and not is_general and not any(e.negated for e in sketch.edges):
        rest = wording.text(items[-1].end, len(wording.words)).strip(" ?.!")
        if rest and items[-1].kind == "relation":
            raise Refusal("unknown_name", f"The graph has nothing named '{rest}'.", (rest,))
        raise Refusal("unsupported", "The question does not say which one it is about.")
