"""Grouping the relation ends that hold the same kind of thing, by the keys that they share."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..schema import OBJECT
from ..tables.people import PERSON, look_like_people
from ..words import word_set
from .facts import Column, Facts, sample

# Ends that share less than this are different things with some names in common.
_SAME_KIND = 0.4
_KINDS_PER_KEY = 4  # how many of its groups a key counts for
_YES_NO = word_set("yes no y n true false t f x ja nein oui non sí si")


@dataclass
class Group:
    parts: list[list[str]]  # of keys
    root: str = ""
    ends: list[tuple[Column, int]] = field(default_factory=list)  # those that lack a type
    is_given: bool = False

    def __post_init__(self) -> None:
        self.keys: set[str] = set().union(*self.parts)

    @cached_property
    def endings(self) -> Counter[str]:
        """The last words of its keys of several words."""
        parts = (key.removesuffix(".").rpartition(" ") for key in self.keys)
        return Counter(word for _, space, word in parts if space and word.isalpha())

    def relations(self, side: int) -> list[str]:
        """Their names, the largest first."""
        return list(dict.fromkeys(column.name for column, end in self.ends if end == side))

    def absorb(self, other: "Group") -> None:
        self.parts += other.parts
        self.keys |= other.keys
        self.ends += other.ends
        vars(self).pop("endings", None)


def group_ends(typed: list[Group], loose: list[Group], facts: Facts) -> list[Group]:
    """Each loose end joins the group that it overlaps most, or starts one."""
    if not loose:
        return typed
    candidates = [*typed, *loose]
    hashes = [np.fromiter(map(hash, group.keys), np.int64) for group in candidates]
    distinct, numbers = np.unique(np.concatenate(hashes), return_inverse=True)
    members = np.split(numbers, np.cumsum([len(part) for part in hashes])[:-1])
    owners = np.full((len(distinct), _KINDS_PER_KEY), -1, dtype=np.int32)
    groups: list[Group] = []
    sizes: list[int] = []
    # The largest ends go first, so that each small one meets a nearly whole group.
    for i in sorted(range(len(candidates)), key=lambda i: (i >= len(typed), -len(members[i]))):
        new, keys = candidates[i], members[i]
        found, counts = np.unique(owners[keys], return_counts=True)
        overlaps = {
            number: _overlap(new, len(keys), groups[number], sizes[number], shared)
            for number, shared in zip(found.tolist(), counts.tolist(), strict=True)
            if number >= 0 and not new.root
        }
        best = max(overlaps, key=overlaps.__getitem__, default=-1)
        if overlaps.get(best, 0) >= _SAME_KIND:
            groups[best].absorb(new)
        else:
            best = len(groups)
            groups.append(new)
            sizes.append(0)
        added = keys[(owners[keys] != best).all(axis=1)]
        owners[added, owners[added].argmin(axis=1)] = best
        sizes[best] += len(added)
    return _gather_alike(_gather_people(groups, facts))


def _overlap(new: Group, size: int, group: Group, group_size: int, shared: int) -> float:
    if size < 5 and _YES_NO.issuperset(map(str.lower, new.keys)):
        return 0
    # A catalogue's column is joined to its items while the table is read.
    is_catalogue = all(column.subject_type and not column.iri for column, _ in new.ends)
    if is_catalogue and group.root and not group.is_given and not group.ends:
        return 0
    # A few much-used labels turn up in any long list of names by chance.
    if size < 10 and sum(map(len, new.parts)) > 20 * size and group_size > 100 * size:
        return 0
    # Objects that include a known type's members need not all be of that type.
    return shared / (size if group.root and new.relations(OBJECT) else min(size, group_size))


def _gather_alike(groups: list[Group]) -> list[Group]:
    """A relation's two ends are one kind of thing if their names end alike: "Co", "Ltd"."""

    def share(group: Group, other: Group) -> float:
        shared = group.endings.keys() & other.endings.keys()
        return sum(group.endings[word] for word in shared) / len(group.keys)

    kept = list(groups)
    for group in (group for group in groups if not group.root):
        columns = {id(column) for column, _ in group.ends}
        for other in kept:
            if other is group or other.root or not any(id(c) in columns for c, _ in other.ends):
                continue
            if share(group, other) >= _SAME_KIND and share(other, group) >= _SAME_KIND:
                other.absorb(group)
                kept = [rest for rest in kept if rest is not group]
                break
    return kept


def _gather_people(groups: list[Group], facts: Facts) -> list[Group]:
    """People are one kind of thing even where their columns have no name in common."""
    people = next((group for group in groups if group.root == PERSON), None)
    kept = []
    for group in groups:
        if not group.root and look_like_people(facts.names(sample(group.keys))):
            if people:
                people.absorb(group)
                continue
            people, group.root = group, PERSON
        kept.append(group)
    return kept
