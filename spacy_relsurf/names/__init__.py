"""Finding graph names in text, as people say and type them."""
