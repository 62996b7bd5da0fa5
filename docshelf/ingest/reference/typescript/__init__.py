"""The API reference of npm packages, read from their type declarations."""
