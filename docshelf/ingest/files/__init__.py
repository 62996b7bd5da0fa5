"""Folders and archives, and which of their files become pages."""
