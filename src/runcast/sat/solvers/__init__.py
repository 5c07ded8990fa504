"""Local-search solvers on one clause-state core."""
