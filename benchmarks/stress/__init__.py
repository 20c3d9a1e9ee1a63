"""memoryhub under faults, at scale and under load. docs/benchmarks.md has the method."""
