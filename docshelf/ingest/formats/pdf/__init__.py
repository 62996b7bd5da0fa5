"""PDF, whose outline is its heading tree."""
