"""Files larger than memory and endless pipes, as batches of whole baskets."""
