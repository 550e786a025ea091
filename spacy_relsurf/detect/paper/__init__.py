"""The paper's method: probabilistic enrichment (Eq. 7-10) and bootstrapping (Algorithm 1)."""
