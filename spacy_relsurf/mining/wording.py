"""All that documents show of how a graph is spoken of, found with no parser."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy.util import get_lang_class

from ..graph.sources.texts import Snippet
from ..lang import load_language
from ..lang.normalize import written_words
from ..names.index import NameIndex
from .cues import Cue, find_cues
from .pairs import LinkedSentence
from .passages import read_passages, type_nouns, value_cues
from .phrases import PhraseFinder


class Wording(NamedTuple):
    cues: list[Cue]
    type_nouns: dict[int, dict[str, float]]  # by root type, the share of its subjects so called


def mine_wording(
    snippets: Sequence[Snippet],
    sentences: Iterable[LinkedSentence],
    index: NameIndex,
) -> Wording:
    if not snippets:
        return Wording([], {})
    lang = index.spelling.lang
    language = load_language(lang)
    # Prose has more small words than questions do.
    fillers = {*language.function_words, *get_lang_class(lang).Defaults.stop_words}
    finder = PhraseFinder(lang, fillers)
    totals: Counter[str] = Counter()
    for snippet in snippets:
        words = written_words(snippet.text)
        totals.update(words)
        totals.update(map(" ".join, pairwise(words)))
    passages = read_passages(snippets, index, totals)
    cues = [
        *find_cues(sentences, index.graph, finder, totals),
        *value_cues(passages, index, finder, totals),
    ]
    return Wording(sorted(cues, key=lambda cue: -cue.support), type_nouns(passages, index, finder))
