"""The door: a user's file or rows go in, and finished cases come out."""
