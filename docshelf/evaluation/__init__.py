"""Setting contexts side by side, scoring retrieval, and reporting both."""
