"""The six commands, as functions. Each reads, runs, analyses and saves."""
