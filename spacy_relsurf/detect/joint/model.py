"""All that the joint decoder knows, and how it is laid out as tables."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...graph.strings import Strings
from ...lang.normalize import fold
from ...names.index import NameIndex
from ...names.keys import build_table
from ...storage import State
from .decoder import Decoder
from .lexicon import Entry, compile_lexicon, role_names
from .priors import build_roles, fit_costs, group_by_sound, score_names
from .synonyms import steered
from .tables import Costs, Tables

_VOCABULARY = 60_000


@dataclass(frozen=True)
class Learned:
    """What documents, logs and labels taught. Keyed by name, it outlives a change of graph."""

    entries: list[Entry] = field(default_factory=list)
    priors: dict[str, float] = field(default_factory=dict)  # added to a relation's
    label_bias: dict[str, float] = field(default_factory=dict)
    curve: list[float] = field(default_factory=list)  # by round, the share of labels unchanged
    readable_names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    index: NameIndex
    arrays: dict[str, np.ndarray]  # those that depend on the graph and the language alone
    seeds: list[Entry]
    learned: Learned = field(default_factory=Learned)
    costs: Costs = field(default_factory=Costs)

    @classmethod
    def of(cls, index: NameIndex, seeds: list[Entry], learned: Learned) -> "Model":
        roles = build_roles(index.graph, learned.readable_names)
        offsets, rows = score_names(index, roles)
        arrays = {"roles": roles, "name_offsets": offsets, "name_rows": rows}
        sounds = group_by_sound(index, offsets, rows)
        arrays |= zip(("sound_slots", "sound_offsets", "sound_keys"), sounds, strict=True)
        return cls(index, arrays | _vocabulary(index), seeds, learned, fit_costs(index.graph))

    def taught(self, learned: Learned) -> "Model":
        return replace(self, learned=learned)

    @property
    def readable_names(self) -> dict[str, str]:
        """Words for the relation labels and the type names whose own say nothing."""
        return self.learned.readable_names

    @cached_property
    def labels(self) -> list[str]:
        known = self.index.graph.schema.labels
        return [*known, *sorted(self.learned.label_bias.keys() - set(known))]

    @cached_property
    def span_labels(self) -> tuple[list[tuple[str, ...]], ...]:
        """By role, the labels that any span gives, and those that a name gives."""
        columns = self.arrays["roles"][["label", "name_label"]].tolist()
        return tuple(
            [tuple(self.labels[i] for i in row[:width] if i >= 0) for row in columns]
            for width in (1, 2)
        )

    @cached_property
    def _lexicon(self) -> tuple[list[Entry], tuple[np.ndarray, ...]]:
        entries = steered([*self.seeds, *self.learned.entries], self.index)
        return compile_lexicon(entries, self.index.graph.schema, self.labels, self.index.spelling)

    @property
    def entries(self) -> list[Entry]:
        """The lexicon in use, in the order of the decoder's rows."""
        return self._lexicon[0]

    @cached_property
    def decoder(self) -> Decoder:
        index, learned = self.index, self.learned
        schema, roles = index.graph.schema, self.arrays["roles"].copy()
        roles["prior"] += [learned.priors.get(name, 0.0) for name in role_names(schema)]
        phrase_slots, phrase_offsets, phrase_rows = self._lexicon[1]
        tables = Tables(
            **self.arrays | {"roles": roles},
            costs=self.costs,
            graph_labels=len(schema.labels),
            label_bias=np.array([learned.label_bias.get(label, 0.0) for label in self.labels]),
            phrase_slots=phrase_slots,
            phrase_offsets=phrase_offsets,
            phrase_rows=phrase_rows,
            name_slots=index.slots,
            key_letters=index.keys.data,
            key_offsets=index.keys.offsets,
            entry_offsets=index.offsets,
            entries=index.entries,
            triples=index.graph.triples,
            node_offsets=index.graph.end_counts[0],
            node_ends=index.graph.end_counts[1],
        )
        return Decoder(tables, index)

    def to_state(self) -> State:
        return {
            "arrays": self.arrays,
            "learned": vars(self.learned),
            "costs": self.costs._asdict(),
            "lexicon": self._lexicon,
        }

    @classmethod
    def from_state(cls, state: State, index: NameIndex) -> "Model":
        entries, arrays = state["lexicon"]
        taught = [Entry(*entry) for entry in state["learned"]["entries"]]
        learned = Learned(**state["learned"] | {"entries": taught})
        model = cls(index, state["arrays"], [], learned, Costs(**state["costs"]))
        vars(model)["_lexicon"] = ([Entry(*entry) for entry in entries], arrays)
        return model


def _vocabulary(index: NameIndex) -> dict[str, np.ndarray]:
    from ...lang.lexical import load_words

    frequencies: dict[str, float] = {}
    short_forms = index.spelling.short_forms
    for word, share in load_words(index.spelling.lang).frequencies.items():
        key = fold(word)
        key = short_forms.get(key, key)
        frequencies[key] = frequencies.get(key, 0.0) + share
        if len(frequencies) == _VOCABULARY:
            break
    # wordfreq writes every digit of a longer number as 0.
    frequencies |= {str(n): 1e-4 if n < 100 else 1e-5 for n in [*range(100), *range(1900, 2100)]}
    return {
        "word_slots": build_table(Strings.of(frequencies)),
        "word_frequencies": np.log(np.fromiter(frequencies.values(), np.float32)),
    }
