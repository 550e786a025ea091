"""Plans as SQL, for any engine that says how it holds the tables."""
