"""Saved files, and hashes of files and code."""
