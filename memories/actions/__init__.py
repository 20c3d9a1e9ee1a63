"""The only writers. Each takes an actor, checks its rights, and audits in the same transaction."""
