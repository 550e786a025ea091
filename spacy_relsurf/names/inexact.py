"""Compiled: a coarse sound key finds misheard and misspelt names; edit distance checks them."""

import cython

if not cython.compiled:
    from .c_types import Bits, Int, Ints, Letters, Sound, Table
    from .hashing import SEED, extend, find, step

MAX_LETTERS = cython.declare(Int, 63)

_CLASSES = cython.declare(cython.uchar[256])
_CLASSES[:] = list(bytes.maketrans(b"czkqxdvmj" + b"aeiouyhw", b"ssssstfng" + bytes(8)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def silence() -> Sound:
    return Sound(state=SEED, last=0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def extend_sound(sound: Sound, data: Letters, start: Int, end: Int) -> Sound:
    """Hash the consonant classes of some letters, skipping doubles."""
    for i in range(start, end):
        here: Int = _CLASSES[data[i]]
        if data[i] == ord("p") and i + 1 < end and data[i + 1] == ord("h"):
            here = ord("f")
        if here and (here != sound.last or here < ord("a")):
            sound.state, sound.last = step(sound.state, here), here
    return sound


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def edit_distance(first: Letters, length: Int, second: Letters, other: Int, most: Int) -> Int:
    """Swapping two neighbours counts as one edit. Any distance past `most` is given as `most + 1`.

    Only cells near the diagonal are filled. Neither word may be longer than MAX_LETTERS.
    """
    if max(length - other, other - length) > most:
        return most + 1
    rows = cython.declare(cython.int[192])
    row: cython.p_int = rows
    above: cython.p_int = row + 64
    before: cython.p_int = row + 128
    for j in range(min(other, most + 1) + 1):
        row[j] = j
    for i in range(1, length + 1):
        row, above, before = before, row, above
        low, high = max(i - most, 1), min(i + most, other)
        left: Int = i
        least: Int = i
        row[low - 1] = i
        for j in range(low, high + 1):
            left = min(left + 1, above[j - 1] + (first[i - 1] != second[j - 1]))
            if j < i + most:
                left = min(left, above[j] + 1)
            if i > 1 and j > 1 and first[i - 1] == second[j - 2] and first[i - 2] == second[j - 1]:
                left = min(left, before[j - 2] + 1)
            row[j], least = left, min(least, left)
        if least > most:
            return most + 1
    return min(row[other], most + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def edited(state: Bits, data: Letters, start: Int, end: Int, edit: Int) -> Bits:
    """Extend a hash by a word with one edit. There are 54 edits a letter, and 26 at the end."""
    at, choice = start + edit // 54, edit % 54
    state = extend(state, data, start, at)
    if choice < 26:  # insert
        return extend(step(state, ord("a") + choice), data, at, end)
    if choice < 52:  # replace
        return extend(step(state, ord("a") + choice - 26), data, at + 1, end)
    if choice == 52 or at + 1 == end:  # delete
        return extend(state, data, at + 1, end)
    return extend(step(step(state, data[at + 1]), data[at]), data, at + 2, end)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def find_corrections(
    table: Table, data: Letters, start: Int, end: Int, edits: Ints, most: Int
) -> Int:
    """Fill `edits` with those that turn a word into a key of the table, and count them."""
    count, prefix = 0, SEED
    for at in range(start, end + 1):
        for choice in range(54 if at < end else 26):
            if find(table, edited(prefix, data, at, end, choice)) >= 0 and count < most:
                edits[count] = 54 * (at - start) + choice
                count += 1
        prefix = extend(prefix, data, at, min(at + 1, end))
    return count
