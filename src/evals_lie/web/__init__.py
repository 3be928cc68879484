"""Pages on loopback: what the console and the labelling page share."""
