"""Builds spacy_relsurf/lang/en.npz: `python -m pretraining.word_vectors DATA`."""
