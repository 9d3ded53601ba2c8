"""Named values per pair, computed on snapshots and cached by column."""
