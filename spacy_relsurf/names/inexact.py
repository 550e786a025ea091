"""Compiled: a coarse sound key finds misheard and misspelt names; edit distance checks them."""

import cython

if not cython.compiled:
    from .c_types import Bits, Bool, Hashes, Int, Letters
    from .hashing import SEED, extend, flag, step

MAX_LETTERS = cython.declare(Int, 63)

_CLASSES = cython.declare(cython.uchar[256])
_CLASSES[:] = list(bytes.maketrans(b"czkqxdvmj" + b"aeiouyhw", b"ssssstfng" + bytes(8)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_sounds(data: Letters, start: Int, end: Int, sounds: Letters, count: Int) -> Int:
    """Append the consonant classes of some letters, skipping doubles. Returns the new count."""
    last: Int = 0
    for i in range(start, end):
        here: Int = _CLASSES[data[i]]
        if data[i] == ord("p") and i + 1 < end and data[i + 1] == ord("h"):
            here = ord("f")
        sounds[count] = here
        count += (here != 0) & (not is_doubled(last, here))
        last = here if here else last
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def is_doubled(last: Int, here: Int) -> Bool:
    return (here == last) & (here >= ord("a"))  # a digit counts each time


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def edit_distance(first: Letters, length: Int, second: Letters, other: Int, most: Int) -> Int:
    """Swapping two neighbours counts as one edit. Any distance past `most` is given as `most + 1`.

    Only cells near the diagonal are filled. Neither word may be longer than MAX_LETTERS.
    """
    if max(length - other, other - length) > most:
        return most + 1
    while length and other and first[0] == second[0]:
        first, second, length, other = first + 1, second + 1, length - 1, other - 1
    while length and other and first[length - 1] == second[other - 1]:
        length, other = length - 1, other - 1
    if not (length and other):
        return length + other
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
@cython.inline
def respell(data: Letters, start: Int, end: Int, states: Hashes) -> Int:
    """Fill `states` with the hash that each edit gives a word, and count them."""
    prefix, count = SEED, 0
    for at in range(start, end + 1):
        row = states + count
        for letter in range(26):
            row[letter] = step(prefix, ord("a") + letter)
        if at < end:
            for letter in range(26):
                row[26 + letter] = row[letter]
            for earlier in range(count + 26):
                states[earlier] = step(states[earlier], data[at])
            row[52] = row[53] = prefix
            prefix, count = step(prefix, data[at]), count + 54
    for swap in range(53, count, 54):
        states[swap] = edited(SEED, data, start, end, swap)
    return count + 26


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def letter_counts(data: Letters, start: Int, end: Int) -> Bits:
    """A bit for each letter that some text holds, and another if it does so twice."""
    counts: Bits = 0
    for i in range(start, end):
        once = flag(data[i] & 31)
        counts |= once | (counts & once) << 32
    return counts


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def may_be_near(first: Bits, second: Bits, most: Int) -> Bool:
    """Judged by `letter_counts`: an edit adds one letter at most, and drops one at most."""
    added, dropped = first & ~second, second & ~first
    for _ in range(most):
        added, dropped = added & (added - 1), dropped & (dropped - 1)
    return not (added | dropped)
