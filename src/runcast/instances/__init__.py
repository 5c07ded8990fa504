"""Sets of instances: their files, names, identities and features."""
