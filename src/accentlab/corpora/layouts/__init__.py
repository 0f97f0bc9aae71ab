"""A reader for each way that a corpus lies on disk."""
