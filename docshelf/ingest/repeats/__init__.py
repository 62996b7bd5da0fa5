"""Storing each text of a library once. Whatever is cut stands elsewhere in it, and a link says where."""
