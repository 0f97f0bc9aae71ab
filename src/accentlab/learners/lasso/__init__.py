"""Regression with an L1 penalty."""
