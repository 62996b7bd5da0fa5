"""The main content of a web page."""
