"""Minimal dependent sets: the exact method and the 1998 algorithm, on one way of counting."""
