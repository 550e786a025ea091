"""The user's synonyms and blocked phrases, which overrule the rest of the lexicon."""

from difflib import get_close_matches

from ...errors import RelsurfError
from ...graph.schema import Schema
from ...lang import load_language
from ...lang.normalize import name_words, split_words
from ...names.index import NameIndex
from .lexicon import Entry

_WEIGHT = 10.0  # for each word, so that a phrase beats the meanings of its parts


def meanings_of(target: str, schema: Schema) -> list[tuple[str, str]]:
    """The (kind, target) of each lexicon entry that a rule's target stands for."""
    for field in ("label", "name", "object_type"):
        found = [r.label for r in schema.relations if getattr(r, field) == target]
        if found and not (field == "object_type" and target in schema.end_types[::2]):
            return [("cue", label) for label in found]
    return (
        [("type", schema.root(target))] if target in {*schema.end_types, *schema.root_types} else []
    )


def is_definition(target: str, index: NameIndex) -> bool:
    """Whether a target is more words about the data, such as "price * quantity", and no slip."""
    schema, words = index.graph.schema, split_words(target)
    if not words[1:] or meanings_of(target, schema) or index.named(target):
        return False
    names = [*schema.root_types, *(relation.name for relation in schema.relations)]
    known = {word.removesuffix("s") for name in names for word in name_words(name) if word[2:]}
    is_known = any(word.removesuffix("s") in known for word in words)
    return is_known or len({match.end for match in index.find(words)}) > 1


def check_rules(index: NameIndex) -> None:
    schema = index.graph.schema
    for rule in index.steering.rules:
        if not rule.blocks and is_definition(rule.target, index):
            continue
        if rule.target and not meanings_of(rule.target, schema) and not index.named(rule.target):
            labels = [relation.label for relation in schema.relations]
            [example] = get_close_matches(rule.target, labels, n=1, cutoff=0)
            raise RelsurfError(
                f"{rule.place}: {rule.target!r} is no relation, type or name of the graph. "
                f"Write a name as the graph does, or a relation such as {example}."
            )


def _subject_acts(phrase: str, lang: str) -> bool | None:
    """A phrase such as "reports to" runs from subject to object, however the relation is named."""
    language, last = load_language(lang), phrase.lower().split()[-1]
    of, by = (language.syntax.get(name, [])[:1] for name in ("of", "agent"))
    return last not in by if last in language.prepositions and last not in of else None


def steered(entries: list[Entry], index: NameIndex) -> list[Entry]:
    key, rules = index.spelling.key, index.steering.rules
    if not rules:
        return entries
    added: list[Entry] = []
    silenced: set[str] = set()
    blocked: set[tuple[str, str]] = set()
    for rule in rules:
        meanings = meanings_of(rule.target, index.graph.schema)
        if rule.blocks and rule.target:
            blocked.update((key(rule.phrase), target) for _, target in meanings)
            continue
        silenced.add(key(rule.phrase))
        weight = _WEIGHT * len(rule.phrase.split())
        acts = _subject_acts(rule.phrase, index.spelling.lang)
        added += [Entry(rule.phrase, *meaning, weight, "synonyms", acts) for meaning in meanings]
        if rule.blocks:
            added.append(Entry(rule.phrase, "filler", "function", 0.0, "synonyms"))
    kept = [
        entry
        for entry in entries
        if (phrase := key(entry.phrase)) not in silenced and (phrase, entry.target) not in blocked
    ]
    return kept + added
