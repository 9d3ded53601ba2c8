"""The `bench` command: a thin layer over the public functions."""
