"""Results to files and to words, and saved results back."""
