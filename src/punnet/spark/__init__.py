"""Baskets that stay on a Spark cluster. Spark moves the data; the local reader and kernels do the rest."""
