include "c_types.pxi"
include "hashing.py"
include "inexact.py"
include "keys.py"
