"""What every engine that runs SQL does with a plan."""

from abc import ABC, abstractmethod
from dataclasses import replace

from ..errors import RelsurfError
from ..graph.records import Dataset
from .algebra import Plan, Query
from .errors import TooCostlyError
from .results import Result, make_result, yes_or_no
from .sql.queries import Written, write_sql
from .sql.scopes import Statement

ROW_LIMIT = 1000
TIMEOUT = 10.0


class SqlBackend(ABC):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def run(self, plan: Plan, *, limit: int = ROW_LIMIT, timeout: float = TIMEOUT) -> Result:
        """Up to `limit` rows, within `timeout` seconds.

        Raises `PlanError` if the plan doesn't fit the data, and `TooCostlyError` past the time.
        """
        check_limits(limit, timeout)
        statement = self._statement()
        written = write_sql(plan, statement, limit + 1)
        milliseconds = int(min(max(timeout * 1000, 1), 2**31 - 1))
        found = self._fetch(statement, written, milliseconds)
        if isinstance(plan, Query):
            texts = [written.text_columns.get(i) for i in range(len(written.formats))]
            columns = [[(row[i], at and row[at]) for row in found] for i, at in enumerate(texts)]
            result = make_result(plan, self.dataset, written.formats, columns, limit)  # type: ignore[arg-type]
        else:
            result = yes_or_no(plan, self.dataset, bool(found[0][0]))
        shown = tuple(p if isinstance(p, str | int | float) else str(p) for p in written.parameters)
        return replace(result, sql=written.sql, parameters=shown)

    @abstractmethod
    def _statement(self) -> Statement: ...

    @abstractmethod
    def _fetch(self, statement: Statement, written: Written, milliseconds: int) -> list[tuple]: ...


def check_limits(limit: int, timeout: float) -> None:
    if limit < 1 or not timeout > 0:
        raise RelsurfError(
            f"The row limit is {limit} and the timeout is {timeout}. Set both above 0."
        )


def past_time_limit(milliseconds: int) -> TooCostlyError:
    return TooCostlyError(
        f"The query was stopped at the time limit of {milliseconds / 1000:g} s. "
        "Narrow the question, or raise the timeout."
    )
