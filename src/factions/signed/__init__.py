"""Balance, Cheeger constants, frustration, correlation clustering and polarized groups."""
