"""Saved sets of sections, and finding them again after the docs change."""
