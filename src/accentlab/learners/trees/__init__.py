"""Forests and boosted stumps."""
