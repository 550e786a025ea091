"""Working out the types that neither the files nor the user's schema give."""

from collections import Counter

import regex

from ...errors import RelsurfError
from ..schema import OBJECT, SUBJECT, Relation, Schema, ValueKind
from ..tables.people import PERSON
from ..words import ITEM, LINKING_WORDS, shared_word, snake_case, type_of_relation, unused
from .end_groups import Group, group_ends
from .facts import Column, Facts
from .measures import infer_kind

_BRACKETED_WORD = regex.compile(r"(?r)\(.*?(\p{L}+)\)")  # matched from the end


def infer_schema(facts: Facts, given: Schema, open_kinds: set[str], lang: str) -> Schema:
    """Fills in each column's types. Of the given types, only `open_kinds` may get a kind."""
    for column in facts.columns:
        if relation := _given_relation(column, given):
            column.name = relation.name
            column.subject_type, column.object_type = relation.subject_type, relation.object_type
    facts.columns.sort(key=lambda column: (column.name, column.subject_type, column.iri))
    fixed = {*given.end_types, *given.parents.values()}
    parents = {child: parent for child, parent in facts.parents.items() if child not in fixed}
    schema = Schema((), parents | given.parents, dict(given.kinds))
    schema.kinds.update(_given_kinds(facts, open_kinds, lang))
    _check_kinds(schema, given)
    taken = fixed | {t for c in facts.columns for t in (c.subject_type, c.object_type)}
    values = {
        id(column): kind
        for column in facts.columns
        if not column.object_type and (kind := _kind(column.name, column, lang))
    }
    for group in _cluster(facts, schema, fixed, set(values)):
        _assign_types(group, facts, schema, taken, lang)
    for column in facts.columns:
        if kind := values.get(id(column)):
            is_free = column.name not in taken or schema.kinds.get(column.name) == kind
            shared = sum(other.name == column.name for other in facts.columns) > 1
            is_own = is_free and not (shared and column.name in taken)
            own = column.name if is_own else f"{column.subject_type}_{column.name}"
            column.object_type = own if own in schema.kinds else unused(own, taken)
            schema.kinds[column.object_type] = kind
            taken.add(column.object_type)
    return _with_relations(schema, facts, given)


def _kind(name: str, column: Column, lang: str) -> ValueKind | None:
    is_settled = column.kind or column.is_read
    return column.kind if is_settled else infer_kind(name, column.objects, lang)


def _given_relation(column: Column, given: Schema) -> Relation | None:
    found = [r for r in given.relations if column.iri and r.iri == column.iri]
    found = found or [
        r for r in given.relations if r.name == column.name and not (r.iri and column.iri)
    ]
    exact = [r for r in found if r.subject_type == column.subject_type]
    is_other_table = not column.iri and column.subject_type
    return next(iter(exact if is_other_table else exact or found), None)


def _given_kinds(facts: Facts, types: set[str], lang: str) -> dict[str, ValueKind]:
    kinds = {}
    for name in sorted(types - {column.subject_type for column in facts.columns}):
        columns = [column for column in facts.columns if column.object_type == name]
        found = Counter(_kind(f"{name}_{c.name}", c, lang) for c in columns)
        if found and (kind := found.most_common(1)[0][0]):
            kinds[name] = kind
    return kinds


def _check_kinds(schema: Schema, given: Schema) -> None:
    first: dict[str, str] = {}
    for name in given.end_types:
        other = first.setdefault(schema.root(name), name)
        if schema.kinds.get(name) != schema.kinds.get(other):
            raise RelsurfError(
                f"In the schema, {other} and {name} share the root type {schema.root(name)}, but "
                "only one holds values of its kind. Remove a parent, or give both one value_kind."
            )


def _cluster(facts: Facts, schema: Schema, fixed: set[str], values: set[int]) -> list[Group]:
    typed: dict[str, list[list[str]]] = {}
    untyped: dict[tuple[str, str, int], list[Column]] = {}
    for column in facts.columns:
        for side, name in enumerate((column.subject_type, column.object_type)):
            if name and name not in schema.kinds:
                typed.setdefault(schema.root(name), []).append(column.keys(side))
            elif not name and (side == SUBJECT or id(column) not in values):
                untyped.setdefault((column.name, column.subject_type, side), []).append(column)
    known = [Group(keys, root, is_given=root in fixed) for root, keys in sorted(typed.items())]
    loose = [
        Group([column.keys(side) for column in columns], ends=[(c, side) for c in columns])
        for (_, _, side), columns in untyped.items()
    ]
    return group_ends(known, loose, facts)


def _assign_types(group: Group, facts: Facts, schema: Schema, taken: set[str], lang: str) -> None:
    roles = {name: type_of_relation(name, lang) for name in group.relations(OBJECT)}
    outgoing = set(group.relations(SUBJECT))
    has_subjects = outgoing or any(group.root == c.subject_type != "" for c in facts.columns)
    if not group.root:
        names = list(roles.values())
        # Named after a relation, a type of subjects would take that relation's word in questions.
        hint = _subject_name(group, facts) if has_subjects else None
        group.root = unused(
            hint or _shared_name(names) or (ITEM if has_subjects else names[0]), taken
        )
    taken.add(group.root)
    own: dict[str, str] = {}
    keeps_roles = group.root == PERSON or not has_subjects
    for column, side in group.ends:
        if side == SUBJECT:
            column.subject_type = group.root
            continue
        role = roles[column.name]
        is_ours = role in taken and schema.root(role) == group.root
        if is_ours or not keeps_roles or column.name in outgoing:
            column.object_type = role if is_ours else group.root
            continue
        column.object_type = own.setdefault(role, unused(role, taken))
        schema.parents[column.object_type] = group.root
        taken.add(column.object_type)


def _shared_name(roles: list[str]) -> str | None:
    """home_side and away_side give side."""
    last_words = {role.rpartition("_")[2] for role in roles}
    if len(set(roles)) > 1 and len(last_words) == 1 and not last_words & LINKING_WORDS:
        return last_words.pop()
    return shared_word(set(roles), -1) or shared_word(set(roles), 0)


def _subject_name(group: Group, facts: Facts) -> str | None:
    outgoing, incoming = group.relations(SUBJECT), group.relations(OBJECT)
    # x_size and x_colour start from an x; a_x and b_x lead to one.
    prefix = shared_word(outgoing, 0)
    if prefix and sum(name.startswith(f"{prefix}_") for name in outgoing) * 2 > len(outgoing):
        return prefix
    return shared_word(incoming, -1) or _word_after_names(group, facts) or prefix


def _word_after_names(group: Group, facts: Facts) -> str | None:
    """The word that the graph's own names add to the group's: `X (1997 kind)`, or `X kind`."""
    names = facts.names(group.keys)
    bracketed = (found[1] for name in names if (found := _BRACKETED_WORD.match(name)))
    following = (word for name in set(names) for word in facts.last_words.get(name, ()))
    for words in map(Counter, (bracketed, following)):
        count, word = max(((count, word) for word, count in words.items()), default=(0, ""))
        if count >= max(3, 0.6 * words.total()):
            return snake_case(word)
    return None


def _with_relations(schema: Schema, facts: Facts, given: Schema) -> Schema:
    """The given relations in their order, then the new ones by name."""
    relations = {(r.name, r.subject_type): r for r in given.relations}
    found: dict[tuple[str, str], Relation] = {}
    for column in facts.columns:
        key = column.name, column.subject_type
        stated = relations.get(key) or found.get(key)
        column.object_type = stated.object_type if stated else column.object_type
        found.setdefault(key, Relation(*key, column.object_type, column.iri))
    ordered = tuple((relations | dict(sorted(found.items()))).values())
    used = {name for r in ordered for name in (r.subject_type, r.object_type)}
    parents = {name: schema.root(name) for name in sorted(used) if schema.root(name) != name}
    kinds = {name: kind for name, kind in sorted(schema.kinds.items()) if name in used}
    return Schema(ordered, parents | given.parents, kinds)
