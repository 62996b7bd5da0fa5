"""Python objects, read without importing them."""
