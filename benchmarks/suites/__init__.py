"""One file a suite. Each has `run(bench)`, which prints its tables; a new file is found by itself."""
