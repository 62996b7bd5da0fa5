"""Docs sites made by real generators, and what a browser shows of them."""
