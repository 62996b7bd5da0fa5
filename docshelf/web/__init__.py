"""The local page: a small JSON API over the Shelf, and static files that call it."""
