"""Signed webhooks. Events are read from the audit log later, so they never slow down a write."""
