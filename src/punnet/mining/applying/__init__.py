"""Apply a result to other baskets: recommend for them, or recount it on them."""
