"""Every read of a shelf: bring the libraries up to date, take one snapshot, read."""
