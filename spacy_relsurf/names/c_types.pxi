# What the names in c_types.py are to the compiler.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, exp
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #ifdef __GNUC__
    /* Without the asm, GCC drops calls to a function that only prefetches. */
    #define prefetch(place) do { __builtin_prefetch(place); __asm__ volatile(""); } while (0)
    #else
    #define prefetch(place) ((void)(place))
    #endif
    """
    void prefetch(const void* place) noexcept nogil

ctypedef int64_t Int
ctypedef uint64_t Bits
ctypedef bint Bool
ctypedef void Void
ctypedef int64_t* Ints
ctypedef int16_t* Shorts
ctypedef uint64_t* Hashes
ctypedef uint8_t* Letters
ctypedef double* Floats

cdef struct Table:
    Hashes slots
    Int size

cdef struct Probe:
    Bits mixed, marks
    Int number  # the caller's

ctypedef Probe* Probes

cdef void* address(array) except? NULL:
    """Of a contiguous array's first item. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* first = view.buf
    PyBuffer_Release(&view)
    return first
