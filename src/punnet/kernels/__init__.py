"""Compiled loops over integer arrays: the only package that imports Numba."""
