"""The speech encoder, and the phone recogniser on top of it."""
