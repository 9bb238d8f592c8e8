"""What is kept of a run, and what has changed by the next."""
