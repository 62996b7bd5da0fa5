"""Changing a shelf, and keeping it true to its sources."""
