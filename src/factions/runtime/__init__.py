"""How work runs: compiled kernels, threads, seeds, deadlines and progress."""
