"""What a running program prints, and how it ends. Lessons and commands share it."""
