"""Learning from documents: linked pairs, their parses, embeddings and the words they give."""
