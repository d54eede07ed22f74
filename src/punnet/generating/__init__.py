"""Seeded synthetic baskets."""
