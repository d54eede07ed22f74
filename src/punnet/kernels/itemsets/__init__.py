"""The depth-first search for frequent, closed and maximal itemsets."""
