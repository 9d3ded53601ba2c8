"""One module for each command or group; its `register(app)` adds it to the program."""
