"""Signed webhooks. Events are read from the audit log afterwards, so a write pays nothing."""
