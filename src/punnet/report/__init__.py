"""One self-contained page about a result, and the same figures for a notebook."""
