"""Package registries, and finding a package's docs."""
