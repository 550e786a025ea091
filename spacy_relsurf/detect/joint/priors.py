"""What the graph alone says: how likely each role is, and each name within a role."""

import math

import numpy as np

from ...graph.model import Graph
from ...graph.schema import OBJECT, Relation, Schema, name_label
from ...lang.normalize import name_words
from ...names.aliases import FORM_SHARES, Form
from ...names.index import NameIndex
from ...names.keys import sound_hashes, table_of_hashes
from .tables import NAME_ROW, ROLE, Costs

# A relation with ten times the facts is not asked about ten times as often, but it does supply
# nearly ten times the names.
_PRIOR_POWER, _NAME_POWER = 0.25, 0.75
_PLAIN_LINK = 1.5  # for a relation named only after its two types, which no cue word can ask for
_FAME_POWER = 2.0  # but a subject with twice the facts is asked about far more than twice as often
_BESIDE_WHOLE_NAME = 0.01  # words that are a whole name are seldom meant as a scrap of another
_JOINING_POWER, _SPARSEST = 2.0, 0.1
_ROLE_MARGIN = 10.0
_SOUND_ALIKES = 24
_NO_PERSON = 1e-5


def role_types(schema: Schema) -> list[str]:
    """The type of a name in each role. A root type goes by its subject type, if it has just one."""
    roots = []
    for root in schema.root_types:
        subjects = {r.subject_type for r in schema.relations if schema.root(r.subject_type) == root}
        roots.append(subjects.pop() if len(subjects) == 1 else root)
    return [relation.object_type for relation in schema.relations] + roots


def build_roles(graph: Graph, readable: dict[str, str]) -> np.ndarray:
    schema = graph.schema
    relations, labels = len(schema.relations), {label: i for i, label in enumerate(schema.labels)}
    subject_roots, object_roots = schema.end_roots[::2], schema.end_roots[1::2]
    parents = {schema.root_types.index(schema.root(name)) for name in schema.parents}
    facts = np.bincount(graph.triples[:, 1], minlength=relations) + 1
    _, ends, counts = graph.end_counts
    roles = np.zeros(relations + len(schema.root_types), ROLE)
    roles["relation"] = roles["label"] = roles["subject_root"] = -1
    roles["root"] = [*object_roots, *range(len(schema.root_types))]
    roles["name_label"] = [labels.get(name_label(name), -1) for name in role_types(schema)]
    roles["has_parent"] = np.isin(roles["root"], sorted(parents - set(subject_roots)))
    objects, roots = roles[:relations], roles[relations:]
    objects["relation"], objects["subject_root"] = np.arange(relations), subject_roots
    objects["label"] = [labels[relation.label] for relation in schema.relations]
    objects["prior"] = _PRIOR_POWER * np.log(facts / facts.max())
    objects["prior"] += [_PLAIN_LINK * _is_plain_link(r, readable) for r in schema.relations]
    objects["name_prior"] = _NAME_POWER * np.log(facts / facts.max())
    # Good-Turing: new names are likely where many of the known ones occur just once.
    once = np.bincount(ends[counts == 1], minlength=2 * relations)[OBJECT::2]
    objects["unknown"] = 0.5 * np.log((once + 1) / facts)
    roots["is_subject"] = np.isin(roots["root"], subject_roots)
    sizes = np.bincount(graph.node_types, minlength=len(roots)) * roots["is_subject"]
    roots["unknown"] = np.where(
        roots["is_subject"],
        0.5 * np.log((sizes + 1) / (sizes.max() + 1)),
        np.where(roots["has_parent"], -1.0, -np.inf),
    )
    # Any other root type gets its names only so that a cue can lend them a role.
    roots["name_prior"] = np.where(roots["is_subject"] | roots["has_parent"], 0.0, -100.0)
    return roles


def fit_costs(graph: Graph) -> Costs:
    """Where few subjects have two relations, few questions join two."""
    offsets, ends, _ = graph.end_counts
    relations = np.diff(np.concatenate([[0], np.cumsum(ends % 2 != OBJECT)])[offsets])
    share = max(float((relations > 1).sum() / max((relations > 0).sum(), 1)), _SPARSEST)
    costs, extra = Costs(), round(-_JOINING_POWER * math.log(share), 2)
    return costs._replace(
        next_name=costs.next_name + extra, next_relation=costs.next_relation + extra
    )


def _is_plain_link(relation: Relation, readable: dict[str, str]) -> bool:
    ends = (readable.get(name, name) for name in (relation.subject_type, relation.object_type))
    return name_words(readable.get(relation.label, relation.name)) == name_words(" ".join(ends))


def score_names(index: NameIndex, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each key and role, log P(key | role) and the likeliest node: (offsets, rows)."""
    node_offsets, node_roles, shares = _node_shares(index, roles)
    nodes = index.entries["node"]
    widths = np.diff(node_offsets)[nodes]
    entries = np.repeat(np.arange(len(nodes)), widths)
    cells = np.arange(len(entries)) + np.repeat(
        node_offsets[nodes] - widths.cumsum() + widths, widths
    )
    keys = np.repeat(np.arange(len(index.keys)), np.diff(index.offsets))[entries]
    forms = index.entries["form"][entries]
    masses = shares[cells] * FORM_SHARES[forms]
    is_whole_name = (
        np.minimum.reduceat(index.entries["form"], index.offsets[:-1].clip(max=len(nodes) - 1))
        <= Form.INFLECTED
    )
    masses[is_whole_name[keys] & (forms >= Form.OPENING)] *= _BESIDE_WHOLE_NAME
    groups = keys * len(roles) + node_roles[cells]
    # A node that bears the name in full comes before any that it only abbreviates.
    order = np.lexsort((-masses, forms > Form.VARIANT, groups))
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    best = order[starts]
    rows = np.empty(len(best), NAME_ROW)
    for field in index.entries.dtype.names or ():
        rows[field] = index.entries[field][entries[best]]
    rows["role"] = node_roles[cells[best]]
    rows["score"] = np.log(np.add.reduceat(masses[order], starts))
    tops = np.full(len(index.keys), -np.inf, dtype=np.float32)
    np.maximum.at(tops, keys[best], rows["score"])
    kept = rows["score"] >= tops[keys[best]] - _ROLE_MARGIN
    offsets = np.searchsorted(keys[best][kept], np.arange(len(index.keys) + 1))
    return offsets.astype(np.int32), rows[kept]


def _node_shares(index: NameIndex, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P(node | role) as sparse rows by node: (offsets, roles, shares)."""
    graph = index.graph
    offsets, ends, counts = graph.end_counts
    relations = len(graph.schema.relations)
    owners = np.repeat(np.arange(len(graph)), np.diff(offsets))
    is_object = ends % 2 == OBJECT
    root_roles = relations + graph.node_types
    degrees = np.bincount(owners, counts, minlength=len(graph)) + 0.1
    fame = degrees ** np.where(
        (roles["is_subject"] | roles["has_parent"])[root_roles], _FAME_POWER, 1.0
    )
    # Among people, what bears no surname is a firm or the like, and is known by its role alone.
    has_surname = np.zeros(len(graph), bool)
    has_surname[index.entries["node"][index.entries["form"] == Form.SURNAME]] = True
    is_personal = np.bincount(graph.node_types, has_surname)[graph.node_types] > 0
    fame[roles["has_parent"][root_roles] & is_personal & ~has_surname] *= _NO_PERSON
    nodes = np.concatenate([owners[is_object], np.arange(len(graph))])
    node_roles = np.concatenate([ends[is_object] // 2, root_roles])
    masses = np.concatenate([counts[is_object], fame])
    shares = masses / np.bincount(node_roles, masses)[node_roles]
    order = np.argsort(nodes, kind="stable")
    starts = np.searchsorted(nodes[order], np.arange(len(graph) + 1))
    return starts, node_roles[order], shares[order]


def group_by_sound(
    index: NameIndex, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The likeliest keys of each sound: (slots, offsets, keys)."""
    usable = rows["form"] < Form.OPENING
    tops = np.full(len(index.keys), -np.inf, dtype=np.float32)
    owners = np.repeat(np.arange(len(index.keys)), np.diff(offsets))
    np.maximum.at(tops, owners[usable], rows["score"][usable])
    keys = np.flatnonzero(np.isfinite(tops) & (np.diff(index.keys.offsets) >= 4))
    sounds = sound_hashes(index.keys)[keys]
    order = np.lexsort((-tops[keys], sounds))
    distinct, starts, sizes = np.unique(sounds[order], return_index=True, return_counts=True)
    kept = np.arange(len(order)) - np.repeat(starts, sizes) < _SOUND_ALIKES
    bounds = np.concatenate([[0], np.minimum(sizes, _SOUND_ALIKES).cumsum()])
    return table_of_hashes(distinct), bounds.astype(np.int32), keys[order][kept].astype(np.int32)
