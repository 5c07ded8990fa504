"""The command line: presentation only. Commands import what they need when they run."""
