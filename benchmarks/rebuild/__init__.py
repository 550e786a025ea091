"""The public data sets, from their origins to the files that the benchmarks read."""
