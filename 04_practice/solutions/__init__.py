"""One right answer to each exercise. Others pass too."""
