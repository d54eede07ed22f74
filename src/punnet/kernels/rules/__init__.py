"""From frequent itemsets to association rules."""
