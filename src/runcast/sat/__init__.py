"""SAT: the DIMACS format, generators, features and local-search solvers."""
