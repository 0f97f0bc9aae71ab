"""Feature sets: each extractor turns clips into one table."""
