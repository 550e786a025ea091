"""A meaning such as "price * quantity", read as arithmetic on the columns of one table."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from ..graph.records import Column, Dataset, Table
from ..lang.normalize import fold
from ..query import algebra as a
from ..query.kinds import NUMERIC
from ..query.tree import transform, walk

_OPERATORS: dict[type, Any] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_OPERAND = re.compile(r"[^-+*/()\s][^-+*/()]*")


@dataclass(frozen=True)
class Formula:
    table: Table
    expression: a.Arithmetic  # whose fields read a source with the table's name

    @classmethod
    def read(cls, meaning: str, dataset: Dataset) -> "Formula | None":
        """None unless just one table has all the columns, and there is nothing but arithmetic."""
        operands = [operand.strip() for operand in _OPERAND.findall(meaning)]
        try:
            tree = ast.parse(_OPERAND.sub("x ", meaning.strip()), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            return None
        found = []
        for table in dataset.tables:
            try:
                expression = _expression(tree, iter(operands), table)
            except (KeyError, RecursionError):
                continue
            if isinstance(expression, a.Arithmetic) and (formula := cls(table, expression)).columns:
                found.append(formula)
        return found[0] if len(found) == 1 else None

    @property
    def columns(self) -> list[Column]:
        fields = (part for part in walk(self.expression) if isinstance(part, a.Field))
        return [self.table.column(field.column) for field in fields]

    def put_for(self, column: Column, plan: a.Plan) -> a.Plan:
        """The plan with the formula wherever it had the column."""
        sources = (part for part in walk(plan) if isinstance(part, a.Source))
        names = {source.name for source in sources if source.table == self.table.name}

        def change(part: object) -> object:
            if not (
                isinstance(part, a.Field) and part.source in names and part.column == column.name
            ):
                return part
            return transform(
                self.expression,
                lambda own: a.Field(part.source, own.column) if isinstance(own, a.Field) else own,
            )

        return transform(plan, change)


def _expression(node: ast.expr, operands: Any, table: Table) -> a.Expression:
    """Raises KeyError for anything but the table's amounts, numbers and the four operators."""
    if isinstance(node, ast.BinOp):
        left, right = (_expression(side, operands, table) for side in (node.left, node.right))
        return a.Arithmetic(_OPERATORS[type(node.op)], left, right)
    if not isinstance(node, ast.Name):
        raise KeyError(node)
    if re.fullmatch(r"\d+(\.\d+)?", text := next(operands)):
        return a.Value(float(text))
    amounts = {fold(column.name): column for column in table.columns if column.kind in NUMERIC}
    return a.Field(table.name, amounts[fold(text)].name)
