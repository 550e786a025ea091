"""What the API takes and gives."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from ..conversation import Context
from ..planning.answerer import MAX_CHARACTERS
from ..planning.refusal import Status
from ..query.results import Cell

MAX_TRANSCRIPTS, MAX_BATCH, MAX_ANSWERED_BATCH = 10, 1000, 100

Text = Annotated[str, StringConstraints(max_length=MAX_CHARACTERS)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Question(Request):
    text: Text | Annotated[list[Text], Field(min_length=1, max_length=MAX_TRANSCRIPTS)] | None = (
        Field(default=None, description="A question or a reply, or a recogniser's n-best list.")
    )
    pick: int | None = Field(
        default=None,
        ge=0,
        description="In place of `text`: the `pick` of one of the last alternatives.",
    )
    context: Context | None = Field(default=None, description="That of the last reply.")

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if (self.text is None) == (self.pick is None):
            raise ValueError("give either `text` or `pick`")
        offered = len(self.context.readings) if self.context and self.context.turns else 0
        if self.pick is not None and self.pick >= offered:
            raise ValueError(f"`pick` must be one of the {offered} readings in `context`")
        return self


class Batch(Request):
    texts: list[Text] = Field(max_length=MAX_BATCH)
    answer: bool = Field(
        default=False, description=f"Answer them too, {MAX_ANSWERED_BATCH} at most."
    )

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        if self.answer and len(self.texts) > MAX_ANSWERED_BATCH:
            raise ValueError(f"at most {MAX_ANSWERED_BATCH} texts can be answered at a time")
        return self


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Cell]]


class Alternative(BaseModel):
    description: str
    answers: list[str] = Field(description="The first few.")
    pick: int | None = Field(description="To send with `context` for this reading's answer.")


class Reply(BaseModel):
    text: str = Field(description="The question that was answered.")
    status: Status
    reason: str
    sentence: str
    restatement: str | None
    confidence: float
    answers: list[str]
    table: Table | None
    query: dict[str, Any] | None = Field(
        description="`plan`, `sql`, `parameters`, `sparql`, `truncated` and `formats`."
    )
    alternatives: list[Alternative]
    context: Context


class Completion(BaseModel):
    text: str = Field(description="The text with its last words completed.")
    name: str
    column: str


class ColumnOverview(BaseModel):
    name: str
    kind: str
    unit: str
    values: list[str] = Field(description="The commonest texts, or the lowest and highest value.")


class TableOverview(BaseModel):
    name: str
    rows: int
    columns: list[ColumnOverview]


class Overview(BaseModel):
    title: str
    tables: list[TableOverview]
    examples: list[str] = Field(description="Questions that the pipeline answers confidently.")
