"""What a column holds, settled by all of its cells together."""
