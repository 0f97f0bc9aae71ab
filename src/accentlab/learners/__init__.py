"""Learners and feature selection."""
