"""Everything that a shelf keeps on disk, and every SQL statement."""
