"""Thin spaCy adapters. `factories` registers them, and is all that spaCy imports unasked."""
