"""Products, operators and the eigensolver."""
