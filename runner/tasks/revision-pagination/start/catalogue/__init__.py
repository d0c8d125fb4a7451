"""A local copy of the catalogue."""
