"""The knowledge graph: its schema, its arrays and the readers that build them."""
