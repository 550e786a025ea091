"""Learning from a log of raw questions.

A word is judged by what the rest of each question says once that word is taken out, so nothing is
evidence for itself. It counts once for each set of names it is seen with, so that a word of one
often-asked title teaches nothing.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ...lang import load_language
from ...lang.lexical import load_words
from .kernel import FIRST, KIND, NODE, QUESTION, ROLE, STOP
from .lexicon import KINDS, Entry, role_names
from .model import Learned, Model
from .tables import CUE, NAME, TYPE, UNKNOWN, VALUE

_ROUNDS = 3
_MAX_QUESTIONS, _MAX_USES = 50_000, 150
_INTEREST_POWER = 0.8
_LEAST_USES = 3
_EVEN_LOG = 500  # a log of this size is trusted as much as the graph
_STRONGEST, _STRONGEST_INTRODUCTION = 4.7, 2.5
_MOSTLY, _LIKELY_GUESS, _RIVAL = 0.65, 1.8, 0.3
_WEAK_GUESS = 3.0  # one that the log may show to be wrong
_ALWAYS, _MANY_USES = 0.9, 20  # what it takes to show that
_ANSWERABLE = 0.98  # how often a question asks for a fact that its subject has

Meaning = tuple[str, str, float]  # an entry's kind, target and weight


class Use(NamedTuple):
    question: int
    token: int


class View:
    """What the decoder makes of some questions."""

    def __init__(self, model: Model, questions: list[list[str]]) -> None:
        decoder = model.decoder
        decoded = decoder([decoder.encode(tokens) for tokens in questions])
        self.labels = decoded.by_label(len(model.labels))
        roles = decoder.tables.roles
        self.relations = self.labels[:, roles["label"][roles["relation"] >= 0]]
        self.spans: list[list[list[int]]] = [[] for _ in questions]
        for span in decoded.spans[::-1].tolist():
            self.spans[span[QUESTION]].append(span)

    def names(self, question: int) -> list[list[int]]:
        return [span for span in self.spans[question] if span[KIND] in (NAME, UNKNOWN, VALUE)]


def learn_from_log(model: Model, questions: list[list[str]], seed: int) -> Model:
    distinct = sorted({tuple(token.lower() for token in tokens) for tokens in questions})
    random.Random(seed).shuffle(distinct)
    log = [list(tokens) for tokens in distinct[:_MAX_QUESTIONS]]
    start, view = model.learned, View(model, log)
    for _ in range(_ROUNDS):
        learned = _Round(model, log, view).learn(start)
        before, view = view, View(model.taught(learned), log)
        unchanged = ((before.relations >= 0.5) == (view.relations >= 0.5)).all(axis=1).mean()
        model = model.taught(replace(learned, curve=[*model.learned.curve, float(unchanged)]))
    return model


class _Round:
    def __init__(self, model: Model, log: list[list[str]], view: View) -> None:
        self.model, self.log, self.view = model, log, view
        self.graph, self.roles = model.index.graph, model.decoder.tables.roles
        self.targets = role_names(self.graph.schema)
        lang = model.index.spelling.lang
        self.words, self.language = load_words(lang), load_language(lang)
        self.base = view.relations.mean(axis=0) + 1 / len(log)
        self.subjects = [self._subject(view, question) for question in range(len(log))]
        self.fact_base = (
            self._facts(sorted(set(self.subjects) - {-1})).mean(axis=0).clip(0.01, 0.97)
        )
        # Words whose job is settled: grammar, operators, and the schema's and language's own.
        settled = [
            e for e in model.seeds if e.source in ("schema", "language") and e.kind != "before"
        ]
        self.settled = {e.phrase for e in settled} - set(self.language.light_words)
        asking = (phrase for group in self.language.stands_for.values() for phrase in group)
        self.settled |= {
            word
            for phrase in asking
            if phrase.split()[0] in self.language.syntax.get("how", [])
            for word in phrase.split()
        }
        self.settled |= {degree.word for degree in self.language.degrees}
        mined = [entry for entry in model.learned.entries if entry.source != "log"]
        self.guesses: dict[str, dict[str, float]] = defaultdict(dict)
        for entry in [*model.seeds, *mined]:
            if KINDS[entry.kind] in (CUE, TYPE):
                known = self.guesses[self.words.lemma(entry.phrase)]
                known[entry.target] = max(entry.weight, known.get(entry.target, 0.0))

    def learn(self, start: Learned) -> Learned:
        entries = [*start.entries, *self._cues(), *self._introductions()]
        return replace(start, entries=entries, priors=self._priors())

    def _without(self, uses: list[Use]) -> View:
        return View(self.model, [[*self.log[q][:i], "", *self.log[q][i + 1 :]] for q, i in uses])

    def _subject(self, view: View, question: int) -> int:
        nodes = (s[NODE] for s in view.names(question) if self.roles["is_subject"][s[ROLE]])
        return next(nodes, -1)

    def _facts(self, nodes: list[int]) -> np.ndarray:
        """Which relations each node has."""
        has = np.zeros((max(len(nodes), 1), len(self.base)), dtype=bool)
        for row, node in enumerate(nodes):
            has[row, [end // 2 for end in self.graph.degrees(node)]] = True
        return has

    def _cues(self) -> Iterator[Entry]:
        uses: dict[str, dict[tuple, Use]] = defaultdict(dict)
        for question, tokens in enumerate(self.log):
            names = [
                s for s in self.view.names(question) if s[KIND] != UNKNOWN or s[STOP] > s[FIRST] + 1
            ]
            inside = {i for span in names for i in range(span[FIRST], span[STOP])}
            context = tuple(tokens[i] for i in sorted(inside)) or (question,)
            for i, token in enumerate(tokens):
                if i not in inside and token.isalpha() and token not in self.settled:
                    uses[self.words.lemma(token)].setdefault(context, Use(question, i))
        for lemma, by_context in uses.items():
            if len(by_context) >= _LEAST_USES:
                some = list(by_context.values())[:_MAX_USES]
                forms = {*(self.log[q][i] for q, i in some), *self.words.inflections(lemma)}
                for kind, target, weight in self._meanings(some, self.guesses[lemma]):
                    for form in sorted(forms - self.settled):
                        is_verb = kind == "cue" and self.words.is_verb_form(form)
                        yield Entry(
                            form,
                            "verb" if is_verb else kind,
                            target,
                            round(float(weight), 2),
                            "log",
                        )

    def _meanings(self, uses: list[Use], guesses: dict[str, float]) -> list[Meaning]:
        view = self._without(uses)
        is_told = view.relations.max(axis=1) >= 0.5
        told, coverage = view.relations[is_told], float(is_told.mean())
        shares = (told.sum(axis=0) + self.base) / (len(told) + 1)
        lifts = np.log(shares / (1.02 - shares)) - np.log(self.base / (1.02 - self.base))
        best = int((lifts * (shares > _MOSTLY)).argmax())
        guessed = np.array([guesses.get(target, 0.0) for target in self.targets[: len(shares)]])
        # The rest of a question can't choose among meanings that only the word itself brings in.
        rivals = np.flatnonzero((guessed > 0) & (guessed >= guessed.max() - 1))
        is_clear = len(told) >= _LEAST_USES and shares[best] > _MOSTLY and lifts[best] > 1
        alone = sorted({self.subjects[use.question] for use in compress(uses, ~is_told)} - {-1})
        ratios = self._fact_ratios(alone)
        picked = int(ratios.argmax())
        is_picked = coverage < 0.7 and len(alone) >= 10 and ratios[picked] > 4 + 2 * guessed.max()
        if is_picked and len(rivals) > 1 and picked in rivals:  # but its subjects' facts can
            return [("cue", self.targets[picked], max(_STRONGEST, guessed.max()))]
        is_certain = shares[best] > _ALWAYS and len(told) >= _MANY_USES
        is_overruled = guessed.max() < (_WEAK_GUESS if is_certain else _LIKELY_GUESS)
        if is_clear and coverage > 0.1 and (best in rivals or is_overruled):
            weight = min(float(lifts[best]) + 1, _STRONGEST) * coverage**0.25
            meant = rivals if best in rivals else [best]
            return [("cue", self.targets[r], weight - _RIVAL * (r != best)) for r in meant]
        if is_picked:
            return [("cue", self.targets[picked], _STRONGEST)]
        if coverage < 0.7 and len(alone) >= _LEAST_USES:
            # A faint guess at its meaning is the only account of all these questions.
            return [("cue", self.targets[r], min(guessed[r] + 2, _STRONGEST)) for r in rivals]
        if max(guesses.values(), default=0) < _WEAK_GUESS and self._means_nothing(uses, told):
            return [("filler", "light", 0.0)]
        return []

    def _fact_ratios(self, subjects: list[int]) -> np.ndarray:
        """For each relation, the log-odds that these subjects were picked for having it."""
        having = self._facts(subjects).sum(axis=0)
        lacking = np.log((1 - _ANSWERABLE) / (1 - self.fact_base))
        return having * np.log(_ANSWERABLE / self.fact_base) + (len(subjects) - having) * lacking

    def _means_nothing(self, uses: list[Use], told: np.ndarray) -> bool:
        """It comes with all sorts of relations, and is no adjective of what is asked for."""
        counts = (told >= 0.5).sum(axis=0)
        qualifies = sum(
            any(s[KIND] in (TYPE, CUE, NAME) and s[FIRST] == i + 1 for s in self.view.spans[q])
            for q, i in uses
        )
        is_spread = (counts > 0).sum() >= 3 and len(told) >= 0.5 * len(uses)
        return bool(is_spread and len(uses) >= 5 and qualifies < 0.6 * len(uses))

    def _introductions(self) -> Iterator[Entry]:
        """Which roles each preposition leads to."""
        uses: dict[str, dict[tuple, tuple[Use, int]]] = defaultdict(dict)
        overall: Counter[int] = Counter()
        for question, tokens in enumerate(self.log):
            for span in self.view.names(question):
                overall[span[ROLE]] += 1
                i = span[FIRST] - 1
                i -= i > 0 and tokens[i] in self.language.articles
                if i >= 0 and tokens[i] in self.language.prepositions and span[KIND] != UNKNOWN:
                    name = tuple(tokens[max(i - 1, 0) : span[STOP]])
                    uses[tokens[i]].setdefault(name, (Use(question, i), span[STOP]))
        for word, by_name in uses.items():
            some = list(by_name.values())[: 4 * _MAX_USES]
            view = self._without([use for use, _ in some])
            counts = Counter(
                span[ROLE]
                for q, (_, stop) in enumerate(some)
                for span in view.names(q)
                if span[STOP] == stop
            )
            # A name can't choose among roles between the same types, so the word's habit must.
            ends, most = self.roles[["subject_root", "root"]].tolist(), Counter[tuple]()
            for role, count in counts.items():
                most[ends[role]] = max(most[ends[role]], count)
            for role, count in sorted(counts.items()):
                expected = counts.total() * overall[role] / overall.total()
                habit = (count + 2) / (most[ends[role]] + 2)
                lift = math.log(habit * (count + 2) / (expected + 2))
                if lift > 0.3 and self.roles["relation"][role] >= 0:
                    weight = round(min(lift, _STRONGEST_INTRODUCTION), 2)
                    yield Entry(word, "before", self.targets[role], weight, "log")

    def _priors(self) -> dict[str, float]:
        """How much people ask about each relation. Counting cues alone keeps it from drifting."""
        cued = np.zeros(len(self.base))
        for spans in self.view.spans:
            cued[sorted({s[ROLE] for s in spans if s[KIND] == CUE})] += 1
        words = Counter(word for tokens in self.log for word in tokens)
        for entry in self.model.seeds:
            if entry.kind == "before" and entry.weight > _STRONGEST:  # as telling as a cue
                cued[self.targets.index(entry.target)] += words[entry.phrase]
        trust = len(self.log) / (len(self.log) + _EVEN_LOG)
        interest = np.log((cued + 2) / (np.percentile(cued, 75) + 2)).clip(max=0.5)
        shifts = trust * _INTEREST_POWER * interest
        return dict(zip(self.targets, shifts.round(2).tolist(), strict=False))
