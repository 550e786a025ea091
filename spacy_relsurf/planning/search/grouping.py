"""Turns a reading's parts into items. Every word that carries meaning is used, or refused."""

from itertools import pairwise

from ...detect.joint.reading import Part
from ...lang.normalize import fold
from .bounds import bound_values
from .coordination import coordinate
from .domain import Domain
from .items import Item
from .leftovers import BINDING, refuse_leftovers
from .superlatives import as_degree, join_measures, ranking_operators, superlatives_in_names
from .wording import Wording

_OTHER_MEANING = 2.0  # for preferring a relation that the reading did not choose


def group(wording: Wording, domain: Domain) -> list[Item]:
    items = [_item(part, wording, domain) for part in _parts(wording)]
    items = _with_qualifiers(items, wording, domain)
    items = sorted([*items, *ranking_operators(items, wording)], key=lambda item: item.start)
    spoken = {i for operator in wording.operators for i in range(operator.start, operator.end)}
    items = [item for item in items if item.kind != "plain" or item.start not in spoken]
    _narrow_question_words(items, wording, domain)
    if any(map(domain.measurable, items)):  # "how big is the fee" asks for the fee
        items = [item for item in items if not _is_idle_degree(item, wording)]
    join_measures(items, wording, domain)
    bound_values(items, wording, domain)
    coordinate(items, wording, domain)
    refuse_leftovers(items, wording)
    return items + superlatives_in_names(items, wording, domain)


def _is_idle_degree(item: Item, wording: Wording) -> bool:
    is_asked = item.kind == "plain" and wording.is_a(item.start - 1, "how")
    return is_asked and wording.degree_at(item.start) is not None


def _parts(wording: Wording) -> list[Part]:
    """The reading's parts, with the question words that it passed over and without pronouns."""
    parts = [part for part in wording.reading.parts if not _is_pronoun(part, wording)]
    covered = {i for part in wording.reading.parts for i in range(part.start, part.end)}
    parts += [
        Part(i, i + 1, word, "type", marked=True)
        for i, word in enumerate(wording.words)
        if i not in covered
        and wording.is_a(i, "asks")
        and wording.is_a(i, "typed")
        and not (wording.is_a(i, "how") or wording.is_a(i + 1, "modal"))
    ]
    return sorted(parts, key=lambda part: part.start)


def _is_pronoun(part: Part, wording: Wording) -> bool:
    """The "one" of "the longest one"."""
    if part.kind != "value" or fold(part.text) not in wording.grammar.classes.get("pronoun", ()):
        return False
    cues = (other for other in wording.reading.parts if other.kind == "cue")
    is_counted = any(cue.start == part.end and cue.relation == part.relation for cue in cues)
    return not is_counted and not wording.between(part.start - 3, part.start, "than", *BINDING)


def _item(part: Part, wording: Wording, domain: Domain) -> Item:
    item = Item("plain", part.start, part.end, [part], [part.type], nodes=part.nodes)
    item.relations = {} if part.relation is None else {part.relation: 0.0}
    count = wording.between(part.start, part.end + 1, "count")
    if part.kind in ("name", "value"):
        item.kind = "name" if part.kind == "name" else "value"
    elif (count and count.start == part.start) or as_degree(item, wording, domain):
        pass
    elif part.kind == "type" or (part.kind == "plain" and domain.is_type_name(part.text)):
        item.types = list(dict.fromkeys(filter(None, [part.type, *domain.types_of(part.text)])))
        item.kind = "type" if item.types else "plain"
        item.is_question_word = wording.holds(part.start, part.end, "asks")
        is_sought = (part.marked or part.kind == "plain") and not item.is_question_word
        item.is_plural = is_sought and domain.is_plural(part.text)
    elif part.relation is not None and domain.traits[part.relation].yes:
        # A column of yes and no is asked for by its name. Half of "full time" is no name for it.
        if not item.is_guess and len(domain.words_of(part.relation)) <= _words_said(part, domain):
            item.kind, item.is_choice = "name", True
            item.nodes = tuple(domain.traits[part.relation].yes)
    elif part.relation is not None:
        item.kind, item.is_plural = "relation", domain.is_plural(part.text)
        item.relations = (
            dict.fromkeys(domain.relations_of(part.text), _OTHER_MEANING) | item.relations
        )
    return item


def _words_said(part: Part, domain: Domain) -> int:
    """How many words of a relation's name a cue stands for, counting its small words as said."""
    words = domain.words_of(part.relation or 0)
    small = [word for word in words if not domain.relations_of(word)]
    is_whole = part.source == "synonyms" or fold(part.text) == "".join(words)
    return len(words) if is_whole else len(small) + part.end - part.start


def _with_qualifiers(items: list[Item], wording: Wording, domain: Domain) -> list[Item]:
    """Of two nouns side by side the second is what is meant: "price range", "book prices"."""
    heads = {item.start: item for item in items if item.kind == "relation" and item.is_noun}
    kept = []
    for item in items:
        head = heads.get(item.end + wording.is_a(item.end, "possessive"))
        if head and _is_modifier(item, head, wording, domain):
            head.start = item.start
            continue
        if head and item.kind == "type" and not (item.is_plural or item.is_question_word):
            # In "which book costs", the second word is a verb.
            is_asked = wording.is_a(item.start - 1, "asks")
            item.qualifies = not is_asked or wording.is_a(head.end, "auxiliary")
        kept.append(item)
    return kept


def _narrow_question_words(items: list[Item], wording: Wording, domain: Domain) -> None:
    """In "who wrote", the one who is asked for is a writer."""
    for word, cue in pairwise(items):
        if word.kind == "type" and len(word.types) > 1 and cue.kind == "relation":
            object_type = domain.ends[cue.parts[0].relation or 0][1]
            if object_type in word.types and not wording.is_a(cue.end, "agent"):
                word.types, word.relations = [object_type], {}


def _is_modifier(item: Item, head: Item, wording: Wording, domain: Domain) -> bool:
    """Another word for the head's relation, or an amount before an amount: "price index"."""
    if (
        item.kind not in ("plain", "relation")
        or item.end != head.start
        or wording.degree_at(item.end - 1)
    ):
        return False
    is_same = not head.relations.keys().isdisjoint(domain.relations_of(item.parts[0].text))
    return (is_same and item.kind == "plain") or (
        not is_same and bool(domain.measurable(item) and domain.measurable(head))
    )
