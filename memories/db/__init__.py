"""Database plumbing: the tenant of a transaction, plain SQL and paging."""
