"""Labelled questions, and scores against them."""
