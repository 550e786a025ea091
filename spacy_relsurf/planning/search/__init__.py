"""Proposes plans by searching those that the graph's schema allows. `proposer` is the way in."""
