"""Labelling: one append-only store, and a terminal and a page that save to it."""
