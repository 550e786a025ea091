"""Questions read in the light of the turns before them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from spacy.language import Language
from spacy.tokens import Doc

from .errors import RelsurfError
from .phrasing.dialogue import GO_ON, NONE_OF_THEM, TRY_AGAIN, clarification, reply_to
from .pipelines.folders import find_answerer
from .pipelines.streaming import check_text
from .planning.answerer import MAX_CHARACTERS, MAX_EARLIER_TURNS

MAX_READINGS = 6
_MOST_ASKED_ABOUT, _LONGEST_READING = 2, 4000
_WORTH_ASKING = 0.15  # the confidence below which a guess would only puzzle


class Context(BaseModel):
    """A conversation's state. It holds only words, which are planned like any question."""

    model_config = ConfigDict(extra="forbid", strict=True)

    turns: list[Annotated[str, StringConstraints(max_length=MAX_CHARACTERS)]] = Field(
        default=[],
        max_length=MAX_EARLIER_TURNS + 1,
        description="The last question, after those that it leaned on.",
    )
    readings: list[Annotated[str, StringConstraints(max_length=_LONGEST_READING)]] = Field(
        default=[],
        max_length=MAX_READINGS,
        description="That question's readings, if it was in doubt.",
    )


class Conversation:
    """One person's questions to a pipeline, which any number of conversations can share.

    `state` resumes an earlier conversation. With `learn`, a reading that is picked is also taught
    to the pipeline, and so changes its answers for everyone.
    """

    def __init__(
        self,
        nlp: Language,
        state: Mapping[str, Any] | None = None,
        *,
        learn: bool = False,
        component: str | None = None,
    ) -> None:
        self.nlp, self.learn = nlp, learn
        self._answerer = find_answerer(nlp, component)
        self._key = self._answerer.enricher.key
        try:
            self._context = Context.model_validate({} if state is None else state)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, ["state", *problem["loc"]]))
            raise RelsurfError(
                f"{place}: {problem['msg']}. Pass the `state` of a conversation as it was given."
            ) from None

    @property
    def state(self) -> dict[str, list[str]]:
        """Plain JSON data."""
        return self._context.model_dump()

    @property
    def readings(self) -> list[str]:
        """The restatements of the last question, likeliest first, if it was in doubt."""
        return list(self._context.readings)

    def ask(self, text: str | Sequence[str]) -> Doc:
        """Answer a question, or take a reply. A list is a recogniser's transcripts, best first."""
        texts = [text] if isinstance(text, str) else list(text)
        for each in texts:
            check_text(each, self.nlp.max_length)
        turns, offered = self._context.turns, self.readings[:_MOST_ASKED_ABOUT]
        reply = reply_to(offered, texts[0]) if turns and texts else None
        if reply is not None and reply != NONE_OF_THEM and offered:
            return self.pick(reply)
        if reply is not None:
            self._context = Context(turns=turns)
            sentence = TRY_AGAIN if reply == NONE_OF_THEM else GO_ON
            return self._answerer.decline(self.nlp.make_doc(texts[0]), sentence)
        # The first turn names the subject, so a long chain drops those in the middle.
        earlier = turns[:1] + turns[1:][1 - MAX_EARLIER_TURNS :]
        docs = [self._doc(each, earlier) for each in texts]
        return self._noted(self.nlp(docs[0] if len(docs) == 1 else self._answerer.choose(docs)))

    def pick(self, reading: int) -> Doc:
        """Answer the last question again, as the one of `readings` at that position."""
        turns, readings = self._context.turns, self.readings
        if not turns or not 0 <= reading < len(readings):
            raise RelsurfError(
                f"There is no reading {reading} to pick: the last question has {len(readings)}."
            )
        doc = self._doc(turns[-1], turns[:-1])
        doc._.set(f"{self._key}_pick", readings[reading])
        doc = self.nlp(doc)
        is_taken = doc._.get(f"{self._key}_restatement") == readings[reading]
        if self.learn and is_taken and not doc._.get(f"{self._key}_followed"):
            self._answerer.confirm(doc)
        return self._noted(doc)

    def _doc(self, text: str, earlier: list[str]) -> Doc:
        doc = self.nlp.make_doc(text)
        doc._.set(f"{self._key}_earlier", earlier)
        return doc

    def _noted(self, doc: Doc) -> Doc:
        def get(name: str) -> Any:
            return doc._.get(f"{self._key}_{name}")

        others = [other["description"] for other in (get("query") or {}).get("alternatives", ())]
        given = get("restatement")
        readings = list(dict.fromkeys(filter(None, [given, *others])))[:MAX_READINGS]
        is_far_fetched = not given and get("confidence") < _WORTH_ASKING
        if (
            readings == [given]
            or is_far_fetched
            or any(len(r) > _LONGEST_READING for r in readings)
        ):
            readings = []
        is_aside = get("status") == "out_of_scope" or (get("followed") and not (given or readings))
        if is_aside or len(doc.text) > MAX_CHARACTERS:
            self._context = Context(turns=self._context.turns)
            return doc
        turns = [*(get("earlier") if get("followed") else ()), doc.text]
        self._context = Context(turns=turns, readings=readings)
        if readings:
            question = clarification(readings[:_MOST_ASKED_ABOUT])
            doc._.set(
                f"{self._key}_sentence", f"{get('sentence')} {question}" if given else question
            )
        return doc
