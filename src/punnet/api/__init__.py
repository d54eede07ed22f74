"""The public classes and verbs: thin delegates that carry the users' docstrings."""
