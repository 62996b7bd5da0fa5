"""The user's project: its docshelf.toml, its dependencies and its environment. Nothing in it is run."""
