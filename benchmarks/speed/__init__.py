"""The speed of every door: `python -m benchmarks.speed --help`."""
