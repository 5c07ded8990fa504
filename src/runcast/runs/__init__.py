"""Running solvers, storing runs, and reading runs made elsewhere."""
