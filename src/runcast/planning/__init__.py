"""Decisions from runtime distributions: cores, deadlines, budgets, restarts and portfolios."""
