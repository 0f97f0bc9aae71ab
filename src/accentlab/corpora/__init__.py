"""Corpus layouts, read into one validated table of clips."""
