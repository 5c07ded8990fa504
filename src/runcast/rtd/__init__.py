"""Runtime distributions: families, censored fits and multi-walk mathematics."""
