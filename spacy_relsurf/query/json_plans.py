"""Plans as JSON data, and back."""

import math
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from .algebra import Aggregate, Plan, Query
from .errors import PlanError
from .tree import MOST_LEVELS, first_select

_hints = cache(get_type_hints)


def plan_to_json(plan: Plan) -> dict[str, Any]:
    """Each part names its class under "is", and leaves out what is unset. "ask" sums it up."""
    return {"ask": ask_of(plan), **_to_json(plan)}


def plan_from_json(data: object) -> Plan:
    """Raises `PlanError` unless the data has a plan's shape. An engine checks its names."""
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key != "ask"}
    return _from_json(data, Plan, ("plan",))


def ask_of(plan: Plan) -> str:
    """`exists` for yes or no; `count`, `sum` or `mean` for one such number; otherwise `list`."""
    if not isinstance(plan, Query):
        return "exists"
    select = first_select(plan)
    match select.columns:
        case [Aggregate("count" | "sum" | "mean" as function)] if not select.group_by:
            return function if select is plan else "list"
    return "list"


def _to_json(part: Any) -> Any:
    if isinstance(part, tuple):
        return [_to_json(member) for member in part]
    if not is_dataclass(part):
        return part
    changed = (f.name for f in fields(part) if getattr(part, f.name) != f.default)
    return {"is": type(part).__name__, **{name: _to_json(getattr(part, name)) for name in changed}}


def _from_json(data: object, hint: Any, path: tuple[str, ...]) -> Any:
    if len(path) > 2 * MOST_LEVELS:  # a part in a list takes two steps
        raise PlanError(f"The plan is nested over {MOST_LEVELS} deep.")
    for option in get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,):
        if get_origin(option) is tuple:
            if isinstance(data, list):
                item = get_args(option)[0]
                return tuple(_from_json(m, item, (*path, str(i))) for i, m in enumerate(data))
        elif get_origin(option) is Literal:
            if data in get_args(option):
                return data
        elif is_dataclass(option):
            if isinstance(data, dict) and data.get("is") == option.__name__:  # type: ignore[union-attr]
                return _part_from_json(data, option, path)
        elif type(data) is option and (not isinstance(data, float) or math.isfinite(data)):
            return data
    raise PlanError(f"{'.'.join(path)} is not what a plan can hold there.")


def _part_from_json(data: dict, kind: Any, path: tuple[str, ...]) -> Any:
    hints, given = _hints(kind), data.keys() - {"is"}
    required = {field.name for field in fields(kind) if field.default is MISSING}
    if not required <= given <= hints.keys():
        raise PlanError(
            f"{'.'.join(path)}: a {kind.__name__} needs {sorted(required)}, and can hold only "
            f"{list(hints)}."
        )
    return kind(**{name: _from_json(data[name], hints[name], (*path, name)) for name in given})
