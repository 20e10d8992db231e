"""Community detection: spectral estimators, the choice of k, belief propagation."""
