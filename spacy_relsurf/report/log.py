"""How a pipeline fares on a log of questions. Every question is counted; some are listed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import NamedTuple, get_args

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..components.enrich import Enricher
from ..components.outputs import doc_to_row
from ..pipelines.streaming import BATCH_SIZE, MAX_KEPT_WORDS
from ..planning.refusal import Status
from .question import QuestionView, marks, render
from .suggestions import Stumble, Suggester, Suggestion

MAX_LISTED = 5000
MAX_SUGGESTIONS = 25
_LONGEST_PHRASE = 100
_OUTRIGHT = ("schema", "synonyms")  # the sources whose words leave no doubt of their relation


class Listed(NamedTuple):
    rank: int
    times: int
    view: QuestionView


@dataclass(frozen=True)
class LogSummary:
    total: int
    distinct: int
    statuses: dict[str, int]  # empty where the pipeline gives no answers
    names: list[Suggestion]
    name_count: int
    phrases: list[Suggestion]
    phrase_count: int
    listed: list[Listed]  # the most asked first


def summarise_log(nlp: Language, enricher: Enricher, questions: Sequence[str]) -> LogSummary:
    asked, tally = Counter(questions), _Tally(enricher)
    texts = [text for text, _ in asked.most_common()]
    for rank, doc in enumerate(_docs(nlp, texts)):
        tally.add(doc, rank, asked[texts[rank]])
    # Statuses take turns, so that the rare failures are not crowded out by what went well.
    turns = filter(None, chain.from_iterable(zip_longest(*tally.views.values())))
    listed = sorted(islice(turns, MAX_LISTED))
    for key, stumble in tally.phrases.items():
        stumble.is_known = key in tally.stated or tally.understood[key] > stumble.count
    suggester = Suggester(tally.index)
    return LogSummary(
        total=len(questions),
        distinct=len(asked),
        statuses={s: tally.statuses[s] for s in get_args(Status) if None not in tally.statuses},
        names=list(map(suggester.for_name, _commonest(tally.names))),
        name_count=len(tally.names),
        phrases=list(map(suggester.for_phrase, _commonest(tally.phrases))),
        phrase_count=len(tally.phrases),
        listed=listed,
    )


def _docs(nlp: Language, texts: list[str]) -> Iterator[Doc]:
    for batch in minibatch(tqdm(texts, unit=" questions", delay=2, disable=None), BATCH_SIZE):
        with nlp.memory_zone() if len(nlp.vocab) > MAX_KEPT_WORDS else nullcontext():
            yield from nlp.pipe(batch)


def _commonest(stumbles: dict[str, Stumble]) -> list[Stumble]:
    return sorted(stumbles.values(), key=lambda stumble: -stumble.count)[:MAX_SUGGESTIONS]


class _Tally:
    def __init__(self, enricher: Enricher) -> None:
        assert enricher.index is not None
        self.key, self.index = enricher.key, enricher.index
        self.relations = {relation.label for relation in enricher.graph.schema.relations}
        self.statuses: Counter[str | None] = Counter()
        self.views: dict[str | None, list[Listed]] = defaultdict(list)
        self.names: dict[str, Stumble] = {}
        self.phrases: dict[str, Stumble] = {}
        self.understood: Counter[str] = Counter()  # by key, uses in questions that got a query
        self.stated: set[str] = set()

    def add(self, doc: Doc, rank: int, count: int) -> None:
        row = doc_to_row(doc, self.key)
        status = row.get("status")
        for part in doc._.get(f"{self.key}_explanation") if status else []:
            key = self.index.spelling.key(part["text"])
            if part["source"] in _OUTRIGHT:
                self.stated.add(key)
            if row["columns"] and part["kind"] != "plain":
                self.understood[key] += count
        self.statuses[status] += count
        if len(self.views[status]) < MAX_LISTED:
            self.views[status].append(Listed(rank, count, render(doc, self.key)))
        if status in (None, "unknown_name"):
            unknown = [mark for mark in marks(doc, self.key) if mark.kind == "unknown"]
            roles = {doc[mark.start : mark.end].text: [mark.label] for mark in unknown}
            if status and not roles:
                roles = {phrase: [] for phrase in self._unknown(doc)}
            self._count(self.names, roles, doc, count)
        elif phrases := self._unknown(doc):
            votes = {phrase: self._open_relations(doc, phrase) for phrase in phrases}
            self._count(self.phrases, votes, doc, count)

    def _unknown(self, doc: Doc) -> list[str]:
        return doc._.get(f"{self.key}_unknown")

    def _open_relations(self, doc: Doc, phrase: str) -> list[str]:
        """The question's relations, but for those that another word already names."""
        named = {
            label
            for part in doc._.get(f"{self.key}_explanation")
            if part["source"] in _OUTRIGHT and part["text"] != phrase
            for label in part["labels"]
        }
        found = doc._.get(f"{self.key}_relations")
        return [label for label in found if label in self.relations and label not in named]

    def _count(
        self, stumbles: dict[str, Stumble], found: dict[str, list[str]], doc: Doc, count: int
    ) -> None:
        for key, phrase in {self.index.spelling.key(p): p for p in found}.items():
            if key and len(phrase) <= _LONGEST_PHRASE:
                stumble = stumbles.setdefault(key, Stumble(phrase, doc.text))
                stumble.count += count
                stumble.votes.update(dict.fromkeys(found[phrase], count))
