"""The report: presentation only."""
