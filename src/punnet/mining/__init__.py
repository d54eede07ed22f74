"""The searches: plan the work, run the kernels, wrap the findings."""
