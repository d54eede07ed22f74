"""Loops that turn baskets into counts of patterns."""
