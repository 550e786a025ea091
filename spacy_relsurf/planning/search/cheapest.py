"""From a reading to the cheapest plan that uses all of it."""

from ...detect.joint.reading import Reading
from ..refusal import Refusal
from .beam import Search
from .building import Planned
from .checks import check_draft, check_scope
from .direction import EITHER_WAY, is_two_way
from .domain import Domain
from .drafting import Drafter
from .grouping import group
from .items import Item
from .scopes import check_scopes, with_wide_negation
from .sketch import Sketch, Variable
from .wording import Wording

MAX_ITEMS = 12
_MAX_COST, _COST_PER_ITEM = 8.0, 1.0


def plan_reading(reading: Reading, domain: Domain) -> list[Planned]:
    """The best plan, and its mirror image where the words don't settle a relation's direction.

    Raises `Refusal` rather than leave out anything that the question says.
    """
    check_scope(reading)
    wording = Wording(reading, domain.grammar)
    grouped = group(wording, domain)
    if len(grouped) > MAX_ITEMS:
        raise Refusal("unsupported", f"The question has more than {MAX_ITEMS} parts. Split it.")
    degrees = [item for item in grouped if item.is_degree]
    items = _without_idle_who([item for item in grouped if not item.is_degree], wording)
    drafter = Drafter(items, degrees, wording, domain)
    trees = Search(items, wording, domain).trees() if items else _lone_variables(degrees, domain)
    drafts = sorted((d for tree in trees for d in drafter.drafts(tree)), key=lambda d: d.cost)
    if not drafts or drafts[0].cost > _MAX_COST + _COST_PER_ITEM * len(items):
        said = ", ".join(f"'{wording.text(item.start, item.end)}'" for item in grouped)
        raise Refusal("unsupported", f"No query that the schema allows joins {said}.")
    best = with_wide_negation(drafts[0], wording)
    check_draft(best, items, wording, domain)
    kept = [best]
    if any(is_two_way(edge, domain) for edge in best.sketch.edges):
        kept += [draft for draft in drafts[1:2] if draft.cost <= best.cost + 3 * EITHER_WAY]
    plans = [Planned(draft, wording, domain, drafter.question_word) for draft in kept]
    check_scopes(plans[0], items)
    return plans


def _without_idle_who(items: list[Item], wording: Wording) -> list[Item]:
    """ "Who is X" asks about X, not for somebody else."""
    if len(items) == 2 and wording.is_a(items[0].start, "person") and items[1].kind == "name":
        who, name = items
        if name.types[0] in who.types and wording.holds(who.end, name.start, "copula"):
            return [name]
    return items


def _lone_variables(degrees: list[Item], domain: Domain) -> list[Sketch]:
    """A superlative alone ranks whatever has its measure."""
    types = dict.fromkeys(domain.ends[r][0] for degree in degrees for r in degree.relations)
    return [Sketch(variables=(Variable(type_name, 0),)) for type_name in types]
