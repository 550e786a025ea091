"""Saying which part of a question kept it from an answer."""

from .learned import Proposal, Proposals
from .options import Option, Search
from .refusal import Refusal, not_understood
from .signs import left_out, plain_words, strangeness

_STRANGE = 0.2
_OFF_TOPIC = "The question is not about this data."


def declined(proposals: Proposals, search: Search) -> Refusal | None:
    """The network's own reason, if it would rather decline than not."""
    decline = proposals.decoded.decline
    is_off_topic = isinstance(search, Refusal) and search.status == "out_of_scope"
    if decline is None or proposals.decoded.declining < (0.2 if is_off_topic else 0.5):
        return None
    _, why, *words = decline.actions
    if why.kind == "topic" or is_off_topic:
        return Refusal("out_of_scope", _OFF_TOPIC)
    if why.kind == "operation":
        phrases = search.phrases if isinstance(search, Refusal) else ()
        part = f"'{phrases[0]}'" if phrases else "That"
        return Refusal("unsupported", f"{part} needs an operation that no query here has.", phrases)
    return not_understood(proposals.question.text(*(word.position for word in words)))


def names_by_a_pronoun(search: Refusal, likeliest: Option) -> bool:
    """The detector found a word of grammar where a name must stand, and the network no name."""
    is_plain = all(phrase.lower() in plain_words() for phrase in search.phrases)
    has_none = likeliest.proposal is not None and not likeliest.proposal.literals
    return search.status == "unknown_name" and is_plain and has_none


def doubted(proposals: Proposals, proposal: Proposal | None, search: Search) -> Refusal:
    """The words that the best plan accounts for least."""
    if isinstance(search, Refusal) and search.status != "unsupported" and not _fits(proposals):
        return search
    if isinstance(search, Refusal) and search.phrases:
        return not_understood(*search.phrases)
    if proposal:
        usage = proposals.decoded.word_usage * left_out(proposal, proposals)
        doubt = usage + strangeness(proposal, proposals)
        if doubt.max() > _STRANGE:
            word = proposals.question.words[doubt.argmax()].text
            return Refusal("unsupported", f"Not sure what '{word}' means here.", (word,))
    return Refusal("unsupported", "Not sure which reading of the question is meant.")


def _fits(proposals: Proposals) -> bool:
    """Whether the network found a plan that it holds to be at all likely."""
    best = max((proposal.probability for proposal in proposals.listed), default=0)
    return best * (1 - proposals.decoded.declining) > 0.3
