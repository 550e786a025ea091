"""All of a pipeline's corrections, as they are listed and saved."""

from dataclasses import dataclass, field

from ..detect.joint.synonyms import is_definition
from ..errors import RelsurfError
from ..graph.records import Dataset
from ..names.index import NameIndex
from ..planning.answerer import MAX_CHARACTERS
from ..storage import State
from .readings import Lesson, Lessons
from .terms import Terms, key_of


@dataclass
class Taught:
    definitions: dict[str, str] = field(default_factory=dict)
    lessons: Lessons = field(default_factory=Lessons)

    def listed(self) -> dict[str, str]:
        return self.definitions | {x.question: x.restatement for x in self.lessons.learned}

    def define(self, term: str, meaning: str) -> None:
        if not key_of(term) or not key_of(meaning) or len(term + meaning) > MAX_CHARACTERS:
            raise RelsurfError(
                "A definition needs a term and its meaning, as in 'heavy => weight over 20', and "
                f"at most {MAX_CHARACTERS:,} characters."
            )
        self._drop_term(term)
        self.definitions[term.strip()] = meaning.strip()

    def forget(self, text: str) -> None:
        if not self._drop_term(text) and not self.lessons.remove(text):
            raise RelsurfError(f"'{text}' was not taught. These were: {list(self.listed())}.")

    def terms(self, index: NameIndex, dataset: Dataset) -> Terms:
        """The definitions of the synonyms file, and over them those that were taught."""
        rules = (rule for rule in index.steering.rules if not rule.blocks)
        in_file = {rule.phrase: rule.target for rule in rules if is_definition(rule.target, index)}
        return Terms(in_file | self.definitions, dataset)

    def _drop_term(self, term: str) -> bool:
        before, key = self.definitions, key_of(term)
        self.definitions = {t: meaning for t, meaning in before.items() if key_of(t) != key}
        return len(self.definitions) < len(before)

    def to_state(self) -> State:
        return {"definitions": list(self.definitions.items()), "lessons": self.lessons.learned}

    @classmethod
    def from_state(cls, state: State) -> "Taught":
        lessons = [Lesson(*lesson) for lesson in state.get("lessons", ())]
        return cls(dict(state.get("definitions", ())), Lessons(lessons))
