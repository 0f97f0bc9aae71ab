"""Figures that hold for unseen speakers: intervals, comparisons and findings."""
