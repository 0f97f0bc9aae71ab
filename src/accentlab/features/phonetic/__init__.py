"""Feature sets from the phone recogniser's output."""
