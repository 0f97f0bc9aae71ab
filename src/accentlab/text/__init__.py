"""From written text to words and their pronunciations."""
