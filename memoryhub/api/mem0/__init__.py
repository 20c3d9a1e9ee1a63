"""The routes that mem0's `MemoryClient` calls, as views over the same actions as our own."""
