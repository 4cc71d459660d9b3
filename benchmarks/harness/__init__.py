"""Runs the suites, keeps their results, and writes them into the docs."""
