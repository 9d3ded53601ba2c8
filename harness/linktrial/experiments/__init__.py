"""Runs, and the experiments that are made of runs."""
