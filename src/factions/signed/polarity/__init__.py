"""The parts of `polarized`: the objective, starts, the search, and the test against chance."""
