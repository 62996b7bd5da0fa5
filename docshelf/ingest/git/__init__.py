"""Repositories on any host, read through the git program."""
