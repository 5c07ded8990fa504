"""Features of TSP instances. None uses a target, or any code but runcast's own."""
