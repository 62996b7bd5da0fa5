"""reStructuredText, and the directives and roles that MyST shares with it."""
