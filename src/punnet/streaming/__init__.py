"""One-pass counting, its periods and its state file."""
