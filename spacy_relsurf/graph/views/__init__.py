"""A graph seen as records, and records seen as a graph."""
