"""Trying recall and extraction out, with nothing stored or counted."""
