"""Functions that the runner calls inside a sandbox, JSON in and JSON out."""
