"""Give it a knowledge graph, get a spaCy pipeline that understands questions about it."""
