"""The arrays that the compiled decoder reads. All scores are natural logarithms.

`kernel.pyx` has the same layouts in C.
"""

from typing import NamedTuple

import numpy as np

MAX_WORDS = 64  # longer texts are read a window at a time
MAX_PHRASE_WORDS = 5

# What a span of a question is read as. The first three are also kinds of lexicon entry.
FILLER, CUE, TYPE, NAME, UNKNOWN, VALUE, PLAIN = range(7)
# Lexicon entries that weigh other spans: the name that follows, and a label anywhere.
BEFORE, BIAS = 7, 8
# An entry for a name that is also an everyday phrase.
EVERYDAY = 9
# A filler's target says which sort it is. A light word may well be a name too.
FUNCTION_WORD, ARTICLE, PREPOSITION, OF, QUESTION_WORD, LIGHT_WORD, REQUEST = range(7)

# The bytes that end a token in the decoder's input.
TOKEN_END, NUMBER_END, CONTINUED = b" ", b"\t", b"\v"


class Costs(NamedTuple):
    """The decoder's few set numbers, chosen on the dev sets. They are saved with a pipeline."""

    # Words
    filler: float = -5.5  # the least that a function word scores
    light_word: float = -8.5
    cue_word: float = -8.0  # the least for a word of the schema, which users say all the time
    unseen_word: float = -17.0
    edit: float = 5.0
    # Names
    name: float = 0.5
    filler_name: float = 3.2  # a name made of function words needs support from its context
    cued_value: float = 2.0
    filler_value: float = 0.3  # less so in a role that a preposition can introduce
    respaced: float = 2.5
    cut_name: float = 5.0  # part of a name, beside a word that may be the rest of another
    other_type: float = 2.0  # a name that ends in the word for another type
    adjective: float = 1.0  # a demonym before a noun, and against it elsewhere
    unlisted_role: float = 2.0
    linked: float = 7.0
    unknown_name: float = 4.5
    rarity: float = 0.6  # how fast a word's rarity makes it part of an unknown name
    common_word: float = -9.5  # a word this frequent is evidence neither way
    # Structure
    first_relation: float = 1.5
    next_relation: float = 5.0
    next_name: float = 4.5  # a further relation that a name brings in
    repeated_cue: float = 1.75  # the most that a second cue for a relation adds
    asked_cue: float = 1.25  # straight after a question word
    cue_then_name: float = 1.75
    name_then_cue: float = 1.5
    cue_then_subject: float = 2.1
    subject_then_cue: float = 0.3
    name_then_type: float = 2.5  # "Italian books"
    type_then_name: float = 1.0  # "books from Italy"
    apposition: float = 3.5
    second_name: float = 3.0
    compound: float = 4.0  # of two cues side by side, the first only qualifies the second
    both_ends: float = 1.75  # few questions name both ends of a relation
    idle_verb: float = 4.5
    unspoken_subject: float = 3.0  # a name in a role whose subject nothing else speaks of
    lone_unknown: float = 8.0  # rare words alone are no question
    unmet: float = 5.2
    unconnected: float = 6.0
    unanchored: float = 3.0
    type_anchored: float = 0.5  # with no name, but a word for the subject's type
    idle_role: float = 3.0
    missing_fact: float = 2.75
    # Search and weights
    beam_width: float = 7.5
    temperature: float = 1.15
    trust: float = 0.97
    loose_end: float = 0.92


# A role is where a name stands: roles below the number of relations are their objects, and the
# rest are root types, as the subject of the question or in no relation at all.
ROLE = np.dtype(
    [
        ("relation", "i4"),  # -1 for a root type
        ("root", "i4"),
        ("subject_root", "i4"),
        ("label", "i4"),  # of the relation
        ("name_label", "i4"),  # -1 for values
        ("prior", "f4"),  # of the relation being in a question
        ("name_prior", "f4"),  # of a name standing here
        ("unknown", "f4"),  # of that name being one that the graph lacks
        ("is_subject", "?"),
        ("has_parent", "?"),  # its names can also be said in no role
    ]
)
NAME_ROW = np.dtype(
    [("node", "i4"), ("score", "f4"), ("role", "i2"), ("form", "u1"), ("words", "u1")]
)
# A cue may be a verb. A type word may ask for things of its type, as a plural or "where" does,
# or do so unless a name of that type stands alone, as "who" does.
VERB = SOUGHT = 1
WHO = 2
PHRASE_ROW = np.dtype(
    [("kind", "i2"), ("marked", "i1"), ("words", "i1"), ("target", "i4"), ("weight", "f4")]
)


class Tables(NamedTuple):
    costs: Costs
    roles: np.ndarray
    graph_labels: int  # how many of the labels come from the schema
    label_bias: np.ndarray
    word_slots: np.ndarray
    word_frequencies: np.ndarray
    phrase_slots: np.ndarray
    phrase_offsets: np.ndarray
    phrase_rows: np.ndarray
    name_slots: np.ndarray
    name_offsets: np.ndarray
    name_rows: np.ndarray
    key_letters: np.ndarray
    key_offsets: np.ndarray
    sound_slots: np.ndarray
    sound_offsets: np.ndarray
    sound_keys: np.ndarray
    entry_offsets: np.ndarray
    entries: np.ndarray
    triples: np.ndarray
    node_offsets: np.ndarray
    node_ends: np.ndarray
