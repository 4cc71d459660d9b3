"""The benchmarks that docs/benchmarks.md shows. Run them with `python -m benchmarks`."""
