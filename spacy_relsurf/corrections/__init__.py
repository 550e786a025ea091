"""What users teach a trained pipeline: terms that they define, and readings that they confirm."""
