"""A domain as people talk of it: kinds of record, each with its own and its linked attributes."""

import re
from collections import deque
from dataclasses import dataclass, field, replace

from spacy_relsurf.planning.grammar import KEYWORDS

from ..domains import ColumnSpec, Domain, TableSpec
from ..notation import spelt
from .english import conjugate, plural, singular, words
from .grammar import Slots
from .vocabulary import Notes, describe, look_up, read_notes, slots_of

_KINDS = {"money": "number", "duration": "number", "year": "date"}
_CLAIMED = ("more", "less", "does", "did", "is", "by", "was", "unit", "also", "we")
_CODE = re.compile(r"\b(id|no|code|ref|zip|phone|ext)$")
_LONGEST_PATH = 3


@dataclass(eq=False)
class Attribute:
    columns: tuple[str, ...]  # as a plan writes them; two for a first and a last name
    kind: str  # text, number, date or flag
    spec: ColumnSpec
    names: list[str]
    notes: Notes
    values: list[tuple[str, ...]] = field(default_factory=list)  # one text for each column
    target: "Entity | None" = None
    link: str = ""  # the column that points to the target
    many: bool = False
    far: bool = False  # it belongs to a linked table
    cued: bool = False  # its values alone don't show which column is meant
    slots: Slots = field(default_factory=dict)
    asked: Slots = field(default_factory=dict)  # "who" or "where", if they can ask for it

    @property
    def ref(self) -> str:
        return " ".join(self.columns)

    @property
    def has_table(self) -> bool:
        """Its values are the records of a table that the planner sees."""
        return bool(self.target and not self.target.is_bare)

    @property
    def additive(self) -> bool:
        return "sum" in self.notes


@dataclass(eq=False)
class Entity:
    spec: TableSpec
    schema: "Schema"
    ref: str
    nouns: list[str]
    notes: Notes
    name: Attribute | None = None
    key: Attribute | None = None
    attributes: list[Attribute] = field(default_factory=list)
    slots: Slots = field(default_factory=dict)
    asked: Slots = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.own: list[Attribute] = []
        self.texts: list[Attribute] = []  # those that can filter
        self.groups: list[Attribute] = []
        self.numbers: list[Attribute] = []
        self.codes: list[Attribute] = []  # numbers that only identify something
        self.dates: list[Attribute] = []
        self.flags: list[Attribute] = []
        self.totals: list[Attribute] = []  # those worth adding up, the main one first

    @property
    def events(self) -> bool:
        return "events" in self.notes

    @property
    def is_bare(self) -> bool:
        """It holds only names, so the planner sees just the links to it."""
        links = (column for table in self.schema.domain.tables for column in table.columns)
        return len(self.spec.columns) == 1 and any(c.target == self.spec.name for c in links)

    @property
    def label(self) -> str:
        """What "which ones" selects."""
        return self.name.ref if self.name else f"all {self.ref}"

    @property
    def identifier(self) -> str:
        return self.column(self.spec.identifier.header)

    def column(self, header: str) -> str:
        return spelt(f"{self.spec.name}.{header}")

    def attribute(self, header: str) -> Attribute:
        return next(each for each in self.attributes if each.spec.header == header)


class Schema:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.entities = {
            table.name: self._entity(table) for table in domain.tables if table.columns
        }
        self.homes = {
            each.column(column.header): name
            for name, each in self.entities.items()
            for column in each.spec.columns
        } | {each.ref: name for name, each in self.entities.items()}
        self.paths = {name: self._paths(name) for name in self.entities}
        for each in self.entities.values():
            self._add_own(each)
        for each in self.entities.values():
            self._add_linked(each)
        for each in self.entities.values():
            _finish(each)
        # A table is asked about more often the more it has to say.
        self.subjects = [
            each
            for each in self.entities.values()
            if not each.is_bare
            for _ in range(1 + min(len(each.own), 8) // 2)
        ]
        if not self.subjects:
            raise ValueError(f"The domain {domain.name} has no table to ask about.")

    def _entity(self, table: TableSpec) -> Entity:
        nouns = [words(noun) for noun in table.nouns] or [singular(words(table.name))]
        if re.fullmatch(r"(table|sheet|t|data)?[\d\W]*", nouns[0]):
            nouns = ["row", "entry", "record"]
        notes = read_notes(table.notes) or look_up("table", nouns[0])
        ref = spelt(table.name) + "." * (table.name in KEYWORDS)
        entity = Entity(table, self, ref, nouns, notes)
        if names := table.of_kind("name")[:2]:
            columns = tuple(entity.column(each.header) for each in names)
            called = [words(header) for header in (names[0].header, *names[0].others)]
            called = called if len(names) == 1 else ["name", "full name"]
            entity.name = Attribute(columns, "text", names[0], called, {}, _values(*names))
            if len(names) == 2:
                notes["people"] = []
        elif table.of_kind("date") and table.of_kind("money") + table.of_kind("number"):
            notes["events"] = []
        for key in table.of_kind("key")[:1]:
            called = [words(header) for header in (key.header, *key.others)]
            entity.key = Attribute(
                (entity.column(key.header),), "text", key, called, {}, _values(key)
            )
        if entity.name and "people" in notes:
            entity.name.notes["who"] = []
        return entity

    def _paths(self, start: str) -> dict[str, list[tuple[str, ColumnSpec, bool]]]:
        """The only shortest way to each table, in steps of (table, link, whether forward)."""
        edges: dict[str, list[tuple[str, ColumnSpec, bool]]] = {name: [] for name in self.entities}
        for name, each in self.entities.items():
            for column in each.spec.columns:
                if column.target in edges and column.target != name:
                    edges[name].append((column.target, column, True))
                    edges[column.target].append((name, column, False))
        found: dict[str, list[tuple[str, ColumnSpec, bool]]] = {start: []}
        open_, queue = set(), deque([start])
        while queue:
            here = queue.popleft()
            for step in edges[here]:
                if step[0] not in found:
                    found[step[0]] = [*found[here], step]
                    queue.append(step[0])
                    if here in open_:
                        open_.add(step[0])
                elif len(found[step[0]]) == len(found[here]) + 1:
                    open_.add(step[0])
        return {
            name: path
            for name, path in found.items()
            if name not in open_ and 0 < len(path) <= _LONGEST_PATH
        }

    def _add_own(self, entity: Entity) -> None:
        for column in entity.spec.columns:
            if column.kind in ("key", "name"):
                continue
            kind = _KINDS.get(column.kind, column.kind)
            kind = kind if kind in ("number", "date", "flag") else "text"
            target = self.entities.get(column.target)
            is_joined = column.target in self.paths[entity.spec.name]
            names, notes = describe(column, kind, target.nouns if target and is_joined else [])
            ref = entity.column(column.header)
            made = Attribute((ref,), kind, column, names, notes, _values(column))
            made.many = column.kind in ("list", "links")
            if target:
                made.target, made.link = target, ref
                notes |= {"who": []} if "people" in target.notes else {}
                notes |= {"where": []} if "where" in target.notes else {}
                if target.name:
                    made.values = target.name.values
                    made.names = names + target.nouns[:2] * (is_joined and not made.many)
                    if target.key:
                        via = "" if is_joined else f"via {ref} "
                        made.columns = tuple(via + each for each in target.name.columns)
                    else:
                        made.values = _values(target.spec.identifier)
                else:
                    made.names = [words(column.header)]
            if not made.names and not any(key in notes for key in ("is", "does", "did", "by")):
                made.names = [words(column.header)]
            entity.own.append(made)
        _share_out(entity)
        if entity.events and not any(column.notes for column in entity.spec.columns):
            _assume_trade(entity)
        entity.attributes = list(entity.own)

    def _add_linked(self, entity: Entity) -> None:
        taken = {name for each in entity.own for name in each.names}
        for name, path in self.paths[entity.spec.name].items():
            other = self.entities[name]
            if any(link.kind == "links" for _, link, _ in path):
                continue
            forward = [points for _, _, points in path]
            if all(forward):
                if len(path) > 1 and other.name and other.nouns[0] not in taken:
                    entity.attributes.append(_by_name(other, {}, many=False))
                for each in other.own:
                    if each.target or each.many or not each.names or "unique" in each.notes:
                        continue
                    clashes = bool(taken & set(each.names)) or each.kind != "text"
                    names = [
                        called if called.startswith(noun) else f"{noun} {called}"
                        for noun in other.nouns[:2]
                        for called in each.names[:2]
                    ]
                    kept = {k: v for k, v in each.notes.items() if k in ("prep", "where", "who")}
                    if each.kind != "flag":
                        names += [] if clashes else each.names * 2
                        taken.update(names)
                        far = replace(each, names=names, notes=kept, far=True, cued=clashes)
                        entity.attributes.append(far)
            elif forward == [False, True] and other.name and entity.name:
                notes = _through(path[0][1], path[1][1])
                between = self.entities[path[0][0]]
                if notes or (not between.name and len(between.spec.columns) < 5):
                    entity.attributes.append(_by_name(other, notes, many=True))


def _values(*columns: ColumnSpec) -> list[tuple[str, ...]]:
    rows = zip(*(column.values for column in columns), strict=False)
    return [row for row in rows if all(re.fullmatch(r'[^"~¦⟦⟧\t\n]{1,60}', v) for v in row)]


def _by_name(other: Entity, notes: Notes, many: bool) -> Attribute:
    assert other.name
    notes |= {"who": []} if "people" in other.notes else {}
    notes |= {"where": []} if "where" in other.notes else {}
    return replace(other.name, names=other.nouns, notes=notes, target=other, far=True, many=many)


def _through(near: ColumnSpec, far: ColumnSpec) -> Notes:
    """The verbs between the two ends of a link table."""
    for actor, thing, key in ((near, far, "did"), (far, near, "by")):
        acts = (act.rpartition(" ") for act in read_notes(actor.notes).get("acts", ()))
        if verbs := [verb for verb, _, header in acts if header == thing.header]:
            return {key: verbs}
    return {}


def _share_out(entity: Entity) -> None:
    """Gives each word to one column alone: that whose own notes have it, or else the first."""
    taken = {name for each in entity.own for name in each.names}
    for each in sorted(entity.own, key=lambda each: not each.spec.notes):
        for key in _CLAIMED:
            if key in each.notes:
                mine = each.names if key != "also" else ()
                free = [word for word in each.notes.pop(key) if word not in taken or word in mine]
                taken.update(free)
                each.notes |= {key: free} if free else {}
        each.names = each.names[:1] + each.names + each.notes.get("also", [])
        is_amount = each.spec.kind in ("money", "duration") or "unit" in each.notes
        is_price = "expensive" in each.notes.get("more", ()) and not entity.events
        if "rate" in each.notes or each.kind != "number":
            each.notes.pop("sum", None)
        elif is_amount and not is_price:
            each.notes["sum"] = []


def _assume_trade(entity: Entity) -> None:
    """The notes that a table of sales would have, from its headers."""

    def called(kind: str, *names: str) -> Attribute | None:
        usable = (a for a in entity.own if a.kind == kind and " " not in a.spec.header)
        return next((each for each in usable if set(names) & set(each.names)), None)

    product, buyer = called("text", "product"), called("text", "customer")
    quantity, price = called("number", "quantity"), called("number", "price", "unit price")
    takings = called("number", "revenue", "sales", "total", "amount")
    if product and quantity and quantity.additive and (buyer or price):
        header = product.spec.header
        quantity.notes |= {"counts": [header], "we": ["sell"], "agent": [f"{header} sell"]}
        if price and not takings:
            entity.notes["derive"] = [
                f"revenue/sales = {quantity.spec.header} * {price.spec.header}"
            ]
    if buyer and product:
        buyer.notes["acts"] = [f"{verb} {product.spec.header}" for verb in ("buy", "order")]
    if buyer and takings and takings.additive:
        takings.notes |= {"main": [], "we": ["make"], "agent": [f"{buyer.spec.header} spend"]}


def _finish(entity: Entity) -> None:
    every = entity.attributes
    for each in every:
        rivals = [
            other
            for other in (*every, *filter(None, [entity.name]))
            if other is not each and not other.far and set(other.values) & set(each.values)
        ]
        coded = sum(
            not re.search(r"[^\W\d]{3}", v[0]) or v[0].lower() == "yes" for v in each.values
        )
        each.cued |= bool(rivals) or coded * 3 > len(each.values)
        if rivals and ("prep" not in read_notes(each.spec.notes) or each.far):
            shared = {word for other in rivals for word in other.notes.get("prep", ())}
            if each.far or shared & set(each.notes.get("prep", ())):
                each.slots["no prep"] = ""
    for each in (*every, *filter(None, [entity.name, entity.key])):
        unsaid = "no prep" in each.slots and not each.far
        each.slots = slots_of(each.names, each.kind, each.notes)
        if unsaid or (each.far and each.cued):
            each.slots.pop("prep", None)
        _add_gates(entity, each)
    entity.texts = [a for a in every if a.kind == "text" and a.values and "unique" not in a.notes]
    entity.texts += [a for a in entity.texts if not a.far]
    entity.groups = [a for a in entity.texts if a.names]
    numbers = [a for a in entity.own if a.kind == "number"]
    entity.codes = [a for a in numbers if _CODE.search(words(a.spec.header))]
    entity.numbers = [a for a in numbers if a not in entity.codes]
    entity.dates = [a for a in entity.own if a.kind == "date"]
    entity.dates.sort(key=lambda each: "main" not in each.notes)
    entity.flags = [a for a in entity.own if a.kind == "flag"]
    entity.totals = [a for a in entity.numbers if a.additive] + _derived(entity)
    entity.totals.sort(key=lambda each: ("main" not in each.notes, each.spec.kind != "money"))
    for each in entity.totals[:1]:
        if "main" in each.notes or each.spec.kind == "money":
            each.slots["main"] = ""
    for each in entity.dates[:1]:
        # "Orders in May" needs no verb, but "staff in May" means nothing.
        if not entity.name or "main" in each.notes or not each.slots.keys() & {"was", "happen"}:
            each.slots["first"] = ""
    for each in entity.dates[1:]:
        each.slots["later"] = ""
    for each in [a for a in entity.own if "where" in a.notes and not a.many][:1]:
        each.slots["firstplace"] = ""
    measures = {name for each in entity.totals for name in each.names}
    nouns = [noun for noun in entity.nouns if plural(noun) not in measures] or entity.nouns
    nouns = nouns[:1] + nouns
    people = "people" in entity.notes
    entity.slots = {
        "n": nouns,
        "ns": [plural(n) for n in nouns],
        "rel": "who" if people else "that",
    }
    entity.slots |= {"named": ""} if entity.name else {}
    entity.slots |= {"events": ""} if entity.events else {}
    entity.asked = {"who": "who"} if people else {"thing": ""} if entity.name else {}


def _add_gates(entity: Entity, each: Attribute) -> None:
    kind, slots = each.spec.kind, each.slots
    alone = len(entity.spec.of_kind(kind)) == 1 or "main" in each.notes
    gates = {
        "money": kind == "money",
        "duration": kind == "duration",
        "obvious": kind in ("money", "duration") and alone and not each.far,
        "age": "age" in each.names,
        "mass": "counted" not in slots,
        "flow": each.additive and entity.events,
        "many": each.many,
        "amount": each.additive or kind == "money",
        "shared": "unique" not in each.notes and each not in (entity.name, entity.key),
        "list": each.many and not each.cued and "verbal" not in slots,
        "plain": "linked" not in slots and not each.cued,
        "short": not each.target and "who" not in each.notes,
        "kind": "head" in each.notes and bool({"type", "kind", "category"} & set(each.names)),
    }
    slots |= {gate: "" for gate, holds in gates.items() if holds}
    each.asked = {word: word for word in ("who", "where") if word in each.notes}
    slots |= {"where": "where"} if "where" in each.notes else {}
    if each.many and "c" in slots:
        slots["c"] = [singular(name) for name in each.names] + each.names


def _derived(entity: Entity) -> list[Attribute]:
    """Amounts that no column holds, from a note such as `derive: revenue/sales = qty * price`."""
    found = []
    for formula in entity.notes.get("derive", ()):
        called, _, terms = formula.partition(" = ")
        left, operator, right = terms.split()
        left, right = (
            spelt(term) if "." in term else entity.column(term) for term in (left, right)
        )
        names, notes = (
            called.split("/"),
            {"sum": [], "main": []} if operator == "*" else {"sum": []},
        )
        spec = ColumnSpec(names[0], "money", low=100, high=9000)
        made = Attribute((f"{operator} {left} {right}",), "number", spec, names, notes)
        if operator == "*":
            buyers = [a.spec.header for a in entity.own if "customer" in a.names]
            notes |= {"we": ["make"], "agent": [f"{header} spend" for header in buyers]}
        made.slots = slots_of(names, "number", notes) | {"mass": "", "flow": "", "money": ""}
        found.append(made)
    return found


def verb_forms(verbs: list[str], slot: str) -> Slots:
    endings = {"s": "s", "ed": "past", "en": "participle"}
    forms = {slot + end: [conjugate(verb, form) for verb in verbs] for end, form in endings.items()}
    return forms | {slot: verbs} if verbs else {}
