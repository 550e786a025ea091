"""The types of compiled code, as a type checker sees them. `c_types.pxi` has them in C.

A file whose docstring starts with "Compiled" is in Cython's pure-Python mode, and is part of the
module that `keys.pyx` or `kernel.pyx` makes of several, so that calls between them are inlined.
Their arrays are pointers: nothing checks an index, and `rows + i` refers to a row in place.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

if not TYPE_CHECKING:  # compiled code skips its imports of this file
    raise ImportError("spacy_relsurf has not been built. Run `pip install -e .` in its folder.")

Int: TypeAlias = int
Bits: TypeAlias = int  # 64 of them, unsigned
Bool: TypeAlias = bool
Void: TypeAlias = None
Ints: TypeAlias = Any
Shorts: TypeAlias = Any
Hashes: TypeAlias = Any
Letters: TypeAlias = Any
Floats: TypeAlias = Any
Table: TypeAlias = Any
Probe: TypeAlias = Any
Probes: TypeAlias = Any
address: Any
exp: Any
memcpy: Any
prefetch: Any
INFINITY: float

# Those that `detect/joint/kernel.pyx` lays out.
Tables: TypeAlias = Any
Lattice: TypeAlias = Any
Corrections: TypeAlias = Any
Spelled: TypeAlias = Any
SpanRows: TypeAlias = Any
WeightRows: TypeAlias = Any
Match: TypeAlias = Any
Edges: TypeAlias = Any
PathData: TypeAlias = Any
BEAM_SIZE: int
Texts: TypeAlias = Any
Path: TypeAlias = Any
Extra: TypeAlias = Any
Output: TypeAlias = Any
Outputs: TypeAlias = Any
Memory: TypeAlias = Any
