"""The import and export screens."""
