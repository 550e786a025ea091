"""Each benchmark runs from the repository root, as `python -m benchmarks.NAME`."""
