"""The data model and its schema. `read` builds it from what users give."""
