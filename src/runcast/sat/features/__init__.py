"""Features of a formula, in groups. None depends on a clock."""
