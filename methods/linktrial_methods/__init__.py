"""The built-in methods. Each is an ordinary plugin on the public API."""
