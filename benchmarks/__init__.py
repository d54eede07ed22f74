"""Timings against other tools, and the calibration of the statistics. Run `python -m benchmarks --help`."""
