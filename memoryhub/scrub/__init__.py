"""Removes what was erased from the files of the database. See docs/scrub.md."""
