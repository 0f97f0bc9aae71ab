"""Feature sets that are read from files, and joined to the clips."""
