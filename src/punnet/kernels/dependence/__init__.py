"""Counting and testing contingency tables. In a table of 2^k cells, bit i of the index means item i is present."""
