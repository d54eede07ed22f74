"""Files and frames to baskets and taxonomies."""
