"""The built-in datasets. Each is an ordinary plugin on the public API."""
