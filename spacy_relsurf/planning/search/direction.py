"""Where both ends of a relation are of one type, only word order tells who does what to whom."""

from .domain import Domain
from .items import Item
from .sketch import Edge, Sketch
from .wording import Wording

_WRONG_WAY = 5.0
EITHER_WAY = 0.1


def is_two_way(edge: Edge, domain: Domain) -> bool:
    """A guessed cue may be the relation's opposite, as "parent" is of "child"."""
    is_directed = domain.is_loop(edge.relation) and not domain.traits[edge.relation].is_symmetric
    return is_directed and (
        edge.cue is None or (edge.cue.is_guess and edge.cue.parts[0].subject_acts is None)
    )


def direction_cost(sketch: Sketch, items: list[Item], wording: Wording, domain: Domain) -> float:
    cost = 0.0
    for edge in sketch.edges:
        if edge.cue is None or not domain.is_loop(edge.relation):
            continue
        traits = domain.traits[edge.relation]
        learned = edge.cue.parts[0].subject_acts
        subject_acts = traits.subject_acts if learned is None else learned
        mentions = [
            (item, bearer)
            for item, home in zip(items, sketch.homes, strict=True)
            if item.kind != "relation"
            and (bearer := sketch.bearer(item, home)) in (edge.subject, edge.object)
        ]
        # In a chain of nouns, a neighbouring noun speaks for the variable that they share.
        mentions += [
            (other.cue, end)
            for end in (edge.subject, edge.object)
            for other in sketch.edges_at(end)
            if other.cue and other is not edge and all(home != end for _, home in mentions)
        ]
        if found := _nearest(edge.cue, mentions, wording, is_verb=subject_acts):
            variable, acts = found
            if (variable == edge.subject) != (acts == subject_acts):
                is_free = traits.is_symmetric or is_two_way(edge, domain)
                cost += EITHER_WAY if is_free else _WRONG_WAY
    return cost


def _nearest(
    cue: Item, mentions: list[tuple[Item, int]], wording: Wording, *, is_verb: bool
) -> tuple[int, bool] | None:
    """The variable that the cue is said of, and whether it acts or bears the noun."""
    is_passive = wording.is_a(cue.end, "agent") or wording.is_a(cue.end - 1, "agent")
    before = [pair for pair in mentions if pair[0].end <= cue.start]
    after = [pair for pair in mentions if pair[0].start >= cue.end]
    last = max(before, key=lambda pair: pair[0].end, default=None)
    if last and wording.is_a(last[0].end, "possessive") and not last[0].is_question_word:
        return last[1], False  # "X's parent"
    opening = cue.start - 1
    while not wording.is_a(opening, "having") and (
        wording.is_a(opening, "article") or wording.between(opening, opening + 1, "not", "same")
    ):
        opening -= 1
    # The "has" of "has taught" owns nothing.
    is_participle = is_verb and not cue.is_plural and wording.is_a(cue.start - 1, "auxiliary")
    if last and cue.is_noun and wording.is_a(opening, "having") and not is_participle:
        return last[1], False  # "X has a parent", "people whose parent"
    if after:  # "taught X", "parent of X"; but "taught by X", "whose parent is X"
        _, variable = min(after, key=lambda pair: pair[0].start)
        return variable, is_passive or wording.is_a(cue.end, "copula")
    if last:  # "who did X teach"; but "who was X taught by", and the bare "X parent"
        is_sentence = wording.holds(0, cue.start, "asks", "auxiliary", "relative")
        return last[1], (is_sentence or not last[0].is_fixed) and not is_passive
    return None
