"""Quality and speed beside the peers, in one run. docs/benchmarks.md has the method."""
