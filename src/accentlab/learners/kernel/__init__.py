"""The support vector machine and kernel ridge."""
