"""Steps that bring a component's saved state from one format to the next."""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2

# JSON data in which any value may also be a NumPy array.
State = dict[str, Any]


def _answer_from_the_graph(learned: State) -> None:
    """Format 1 kept no records and no encoder. `relsurf_answer` derives or fetches them.

    Its answers were the rule search's, and stay so until it is trained again.
    """
    if "traits" in learned:
        learned.update(dataset=None, profile=None, encoder=None, trusts_search=True)


# By the format that they start from. A step sees what every component learned, and knows its own
# by the keys.
_STEPS: dict[int, list[Callable[[State], None]]] = {1: [_answer_from_the_graph]}


def migrate(state: State, version: int) -> State:
    for start in range(version, FORMAT_VERSION):
        for step in _STEPS[start]:
            step(state.get("learned", {}))
    return state
