"""Backing up and restoring a whole installation. See docs/backup.md."""
