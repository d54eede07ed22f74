"""Frequent, closed and maximal itemsets."""
