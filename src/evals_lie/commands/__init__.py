"""The six commands, as functions: rows in, a report out."""
