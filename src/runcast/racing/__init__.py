"""Real multi-walks on the cores at hand."""
