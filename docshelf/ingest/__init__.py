"""From a source to pages of Markdown and their heading trees."""
