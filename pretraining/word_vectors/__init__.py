"""Builds lang/tables/en-vectors.npz: `python -m pretraining.word_vectors DATA`."""
