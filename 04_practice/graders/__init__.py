"""Spoilers: the hidden cases, and the code that marks your work."""
