"""From stored pages to passages, hits and contexts."""
