"""From facts to a typed, numbered graph."""
