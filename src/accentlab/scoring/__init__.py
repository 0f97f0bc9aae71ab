"""Sentence, word and phone pronunciation scores."""
