"""Ensembles of rectifier networks."""
