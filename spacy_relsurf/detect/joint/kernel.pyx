# The decoder's data, as C lays it out, and the files of its code.

include "../../names/c_types.pxi"

# As in tables.py.
cdef enum:
    FILLER, CUE, TYPE, NAME, UNKNOWN, VALUE, PLAIN, BEFORE, BIAS, EVERYDAY
cdef enum:
    FUNCTION_WORD, ARTICLE, PREPOSITION, OF, QUESTION_WORD, LIGHT_WORD, REQUEST

cdef enum:
    BEAM_SIZE = 14

# Imported from Python into C variables.
cdef int SOUGHT, MAX_WORDS, MAX_PHRASE_WORDS, MAX_NAME_WORDS

# What a pipeline saves. tables.py and names/index.py explain the fields.

cdef struct Costs:
    double filler, light_word, cue_word, unseen_word, edit
    double name, filler_name, cued_value, filler_value, respaced, cut_name, other_type, adjective
    double unlisted_role, linked, unknown_name, rarity, common_word
    double first_relation, next_relation, next_name, repeated_cue, asked_cue
    double cue_then_name, name_then_cue, cue_then_subject, subject_then_cue
    double name_then_type, type_then_name, apposition, second_name, compound, both_ends
    double idle_verb, unspoken_subject, lone_unknown, unmet, unconnected, unanchored
    double type_anchored, idle_role, missing_fact
    double beam_width, temperature, trust, loose_end

cdef packed struct Role:
    int32_t relation, root, subject_root, label, name_label
    float prior, name_prior, unknown
    uint8_t is_subject, has_parent

cdef packed struct NameRow:
    int32_t node
    float score
    int16_t role
    uint8_t form, words

cdef packed struct PhraseRow:
    int16_t kind
    int8_t marked, words
    int32_t target
    float weight

cdef packed struct Entry:
    int32_t node
    uint8_t form, words

cdef struct Triple:
    int32_t subject, relation, object

cdef struct CorrectionsData:
    Bits word  # its hash
    int16_t phrase_count, name_count
    int16_t[2] phrase_edits
    int16_t[24] name_edits

ctypedef CorrectionsData* Corrections

cdef struct TablesData:
    Costs* costs
    Int role_count, label_count, graph_labels
    Table word_slots, phrase_slots, name_slots, sound_slots
    Role* roles
    double* label_bias
    float* word_frequencies
    int32_t* phrase_offsets
    PhraseRow* phrase_rows
    int32_t* name_offsets
    NameRow* name_rows
    Letters key_letters
    Ints key_offsets
    int32_t* sound_offsets
    int32_t* sound_keys
    Hashes sound_letters  # `letter_counts` of those keys
    int32_t* entry_offsets
    Entry* entries
    Triple* triples
    int32_t* fact_offsets  # by subject, into `triples`
    int32_t* node_offsets
    int32_t* node_ends
    Corrections corrections  # of words met lately, by their hash
    Hashes respellings  # scratch, by a word's edit
    Probes probes, sifted  # likewise

ctypedef TablesData* Tables

# The decoder's input and output.

cdef struct SpelledWord:
    Bits orth
    uint8_t size
    char[23] letters

cdef struct Extra:
    int32_t first, stop, kind, role
    float gain

cdef struct Texts:
    Letters data
    Ints offsets

cdef struct SpanRow:
    Int question, rank, first, stop, kind, role, node, source, edits, gain

cdef struct WeightRow:
    double question, label, weight, share

ctypedef SpelledWord* Spelled
ctypedef SpanRow* SpanRows
ctypedef WeightRow* WeightRows

cdef struct Output:
    SpanRows spans
    WeightRows weights
    Floats scores
    Int span_count, weight_count

ctypedef Output* Outputs

# One question's words, candidate spans and readings. The memory is used again for the next.

cdef struct Word:
    Int start, end  # in letters
    Int first, stop  # in tokens
    Int sound  # where its sounds start
    Bits hash
    double frequency
    double before  # the plain score of all earlier words
    double floor  # once the beam that ends before it is full, a score too low to enter
    Int worst  # its worst path, or -1 if that is not known
    Bits marks  # a bit for each signature in that beam
    Int phrase
    Int edges  # the last edge that starts here
    Int type  # the root type that it is a sure word for, or -1
    Int after
    Int everyday  # where the everyday phrase that starts here ends, or -1
    Bool is_asking  # it asks for something, whatever the domain
    Bool is_filler, is_function, is_cue, is_number
    Bool ends_filler  # it closes a set phrase, so it introduces no name

cdef struct MatchData:
    Int word  # that it was found at
    Int start, end, key, edits

ctypedef MatchData* Match

cdef struct Edge:
    Int end
    Int previous  # the edge before it that starts at the same word
    Bits bit  # its relation, numbered within the question
    double score
    double gain  # over reading its words as plain ones
    Int kind, role, node
    Int source  # the name's key or the lexicon's row
    Int edits, marked
    Int after  # the sort of filler before it, articles aside, or -1
    Int first, stop
    # For the search, unless it is plain or a filler:
    Int root, subject_root
    double opening, further  # what its relation adds to a path, and costs after another
    double naming, renaming  # what it adds if its role has no name yet, and if it has
    Bits types, named
    Bool is_subject

ctypedef Edge* Edges

# A reading of a question's first words. Those that agree in `signature` have the same future.
cdef struct PathData:
    double score
    double cue  # the gain of the strongest cue for the relation last cued
    Bits signature
    Bits opened, cued  # relations
    Bits types  # root types that a name or a word stands for
    Bits named  # roles
    Int subject  # a node
    Int item  # the last edge that meant something
    Int gap  # words since then
    Int edge, back

ctypedef PathData* Path

cdef struct Tally:
    double share  # of the readings' probability
    Int last_path
    Bool is_chosen

cdef struct LatticeData:
    Int word_count, edge_count, bit_count
    Int cued_count, match_count, name_count, heard_count
    Int introduced  # the word that `introductions` is about, or -1
    Letters letters, sounds
    Word* words  # one more than there are, whose `before` is the plain score of them all
    Match matches
    Edge* edges
    Path paths  # a beam for each word boundary
    Ints counts  # of the paths in each beam
    Hashes bits  # by role
    Ints cued  # by role: where the relation's last cue ends, or -1
    Ints cued_roles  # those that have one
    double* introductions  # by role
    double* bias  # by label
    Tally* tallies  # by label
    Probes names, heard  # for runs of words
    Ints keys, buckets  # by run
    Ints items  # scratch, as long as `words`
    Hashes groups  # likewise

ctypedef LatticeData* Lattice

include "../../names/hashing.py"
include "../../names/inexact.py"
include "typos.py"
include "runs.py"
include "matches.py"
include "lattice.py"
include "mentions.py"
include "links.py"
include "coherence.py"
include "beam.py"

import numpy as np

from ...names.index import ENTRY
from . import tables as layouts


cdef class Memory:
    """Points into the arrays of a `tables.Tables`, so training can change weights in place."""

    cdef Costs costs
    cdef TablesData tables
    cdef LatticeData lattice
    cdef list held

    def __init__(self, given):
        self.held, self.costs = [given], given.costs._asdict()
        edits = 54 * (LONGEST_TYPO + 1)
        self.tables = TablesData(
            costs=&self.costs,
            role_count=len(given.roles),
            label_count=len(given.label_bias),
            graph_labels=given.graph_labels,
            word_slots=table_of(given.word_slots),
            phrase_slots=table_of(given.phrase_slots),
            name_slots=table_of(given.name_slots),
            sound_slots=table_of(given.sound_slots),
            roles=<Role*>self.rows(given.roles, layouts.ROLE),
            label_bias=<double*>self.rows(given.label_bias, "f8"),
            word_frequencies=<float*>self.rows(given.word_frequencies, "f4"),
            phrase_offsets=<int32_t*>self.rows(given.phrase_offsets, "i4"),
            phrase_rows=<PhraseRow*>self.rows(given.phrase_rows, layouts.PHRASE_ROW),
            name_offsets=<int32_t*>self.rows(given.name_offsets, "i4"),
            name_rows=<NameRow*>self.rows(given.name_rows, layouts.NAME_ROW),
            key_letters=<Letters>self.rows(given.key_letters, "u1"),
            key_offsets=<Ints>self.rows(given.key_offsets, "i8"),
            sound_offsets=<int32_t*>self.rows(given.sound_offsets, "i4"),
            sound_keys=<int32_t*>self.rows(given.sound_keys, "i4"),
            sound_letters=<Hashes>self.room(len(given.sound_keys) * sizeof(Bits)),
            entry_offsets=<int32_t*>self.rows(given.entry_offsets, "i4"),
            entries=<Entry*>self.rows(given.entries, ENTRY),
            triples=<Triple*>self.rows(given.triples, "i4"),
            fact_offsets=<int32_t*>self.room(len(given.node_offsets) * sizeof(int32_t)),
            node_offsets=<int32_t*>self.rows(given.node_offsets, "i4"),
            node_ends=<int32_t*>self.rows(given.node_ends, "i4"),
            corrections=<Corrections>self.room(REMEMBERED_TYPOS * sizeof(CorrectionsData)),
            respellings=<Hashes>self.room(edits * sizeof(Bits)),
            probes=<Probes>self.room(edits * sizeof(Probe)),
            sifted=<Probes>self.room(edits * sizeof(Probe)),
        )
        find_facts(&self.tables, len(given.triples), len(given.node_offsets) - 1)
        count_sound_letters(&self.tables, len(given.sound_keys))
        lattice = &self.lattice
        boundaries, runs = MAX_WORDS + 1, MAX_WORDS * MAX_NAME_WORDS
        lattice.names = <Probes>self.room(runs * sizeof(Probe))
        lattice.heard = <Probes>self.room(runs * sizeof(Probe))
        lattice.keys = <Ints>self.room(runs * sizeof(Int))
        lattice.buckets = <Ints>self.room(runs * sizeof(Int))
        lattice.words = <Word*>self.room(boundaries * sizeof(Word))
        lattice.matches = <Match>self.room(MAX_MATCHES * sizeof(MatchData))
        lattice.edges = <Edge*>self.room(MAX_EDGES * sizeof(Edge))
        lattice.paths = <Path>self.room(boundaries * BEAM_SIZE * sizeof(PathData))
        lattice.counts = <Ints>self.room(boundaries * sizeof(Int))
        lattice.items = <Ints>self.room(boundaries * sizeof(Int))
        lattice.groups = <Hashes>self.room(boundaries * sizeof(Bits))
        lattice.bits = <Hashes>self.room(self.tables.role_count * sizeof(Bits))
        lattice.cued = <Ints>self.room(self.tables.role_count * sizeof(Int))
        lattice.cued_roles = <Ints>self.room(self.tables.role_count * sizeof(Int))
        lattice.introductions = <double*>self.room(self.tables.role_count * sizeof(double))
        lattice.bias = <double*>self.room(self.tables.label_count * sizeof(double))
        lattice.tallies = <Tally*>self.room(self.tables.label_count * sizeof(Tally))

    cdef void* rows(self, array, dtype) except? NULL:
        self.held.append(np.ascontiguousarray(array, dtype))
        return address(self.held[-1])

    cdef void* room(self, Int size) except? NULL:
        return self.rows(np.zeros(size, "u1"), "u1")


include "kernel.py"
include "tokens.py"
include "detections.py"
