"""A Run goes in, and figures come out. Nothing here reads a file, or prints."""
