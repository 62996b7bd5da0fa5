"""Filling a budget with passages, and writing them out."""
