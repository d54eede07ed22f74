"""One module a layout: each turns the columns of a table into baskets."""
