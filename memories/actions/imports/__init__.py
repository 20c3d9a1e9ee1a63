"""Importing a file: receive it, work through it in slices, undo it, and remove it."""
