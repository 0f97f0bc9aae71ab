"""Feature sets from the signal alone."""
