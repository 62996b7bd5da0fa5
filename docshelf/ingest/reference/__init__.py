"""API references, made from source code."""
