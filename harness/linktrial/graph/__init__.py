"""Graphs, and the algorithms that need nothing but a graph."""
