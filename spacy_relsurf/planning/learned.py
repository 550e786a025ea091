"""The learned planner: from a question to the plans that the network proposes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from math import exp

from ..lang.encoder import Encoder
from ..names.quantities import QuantityReader
from ..names.spelling import Spelling
from ..query.algebra import Plan
from ..query.errors import PlanError
from .assembly import Assembler
from .cells import CellMatch
from .decoding import Decoded, Decoder, Spelt
from .features import Cue, Features, encode, extract
from .grammar import Action
from .joins import Joiner
from .literals import Literal, Literals, Readers
from .lookup import Lookup
from .periods import PeriodReader
from .profile import Profile
from .refusal import Refusal
from .stages import Staged
from .words import Question

LANGUAGES = ("en",)  # those that the network was trained on
# Carrying a condition over unasked is worse than asking for it again.
_FOLLOWS = 0.8


@dataclass
class Proposal:
    """A plan or, where a value can't be read, why there is none."""

    outcome: Plan | Refusal
    literals: list[Literal]
    spelt: Spelt  # the likeliest way to spell it
    probability: float  # of all the ways


@dataclass
class Proposals:
    question: Question
    features: Features
    decoded: Decoded
    listed: list[Proposal]  # likeliest first
    follows: float = 0.0  # the probability that the question leans on earlier turns


class Planner:
    def __init__(
        self, profile: Profile, encoder: Encoder, lang: str, date_order: str | None = None
    ) -> None:
        self.profile, self.catalog, self.encoder = profile, profile.catalog, encoder
        self.spelling = Spelling.of(lang)
        self._joiner, quantities = Joiner(self.catalog), QuantityReader(self.spelling)
        lookup = Lookup(self.catalog, encoder, self.spelling)
        self._readers = Readers(lookup, quantities, PeriodReader(quantities, date_order))

    def propose(
        self,
        question: Question,
        today: date,
        cues: Iterable[Cue] = (),
        names: Iterable[CellMatch] = (),
    ) -> Staged[Proposals | None]:
        """None if there are earlier turns, and the question stands without them."""
        encoded = encode(question, self.encoder)
        yield
        features = extract(question, self.profile, encoded, self.spelling, cues, names)
        yield
        decoder = Decoder(features, self.profile)
        yield
        follows = decoder.follows() if question.turns[1:] else 0.0
        if question.turns[1:] and follows < _FOLLOWS:
            return None
        decoded = decoder.decode()
        yield
        merged: dict[object, Proposal] = {}
        for spelt in decoded.plans:
            try:
                outcome, literals = self.assemble(spelt.actions, question, features.matches, today)
            except PlanError:
                continue
            key = outcome.reason if isinstance(outcome, Refusal) else outcome
            proposal = merged.setdefault(key, Proposal(outcome, literals, spelt, 0.0))
            proposal.probability += exp(spelt.score)
        listed = sorted(merged.values(), key=lambda proposal: -proposal.probability)
        return Proposals(question, features, decoded, listed, follows)

    def assemble(
        self, actions: Iterable[Action], question: Question, matches: list[CellMatch], today: date
    ) -> tuple[Plan | Refusal, list[Literal]]:
        literals = Literals(self._readers, question, matches, today)
        try:
            return Assembler(actions, self.catalog, self._joiner, literals).plan(), literals.read
        except Refusal as refusal:
            return refusal, literals.read
