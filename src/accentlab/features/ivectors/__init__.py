"""I-vectors and supervectors."""
