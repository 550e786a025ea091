"""The plan algebra, its SQL and SPARQL, and the engines and endpoints that run it."""
