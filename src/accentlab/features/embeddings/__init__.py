"""Feature sets from the encoder's frames."""
