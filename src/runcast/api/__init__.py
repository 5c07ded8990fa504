"""What `runcast` exports. The command line calls the same functions."""
