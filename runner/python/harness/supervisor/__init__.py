"""Watches checks from outside their process, on Linux: in a Docker container or a Nebius instance."""
