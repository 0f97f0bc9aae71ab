"""The `accentlab` command."""
