"""Questions that are one name: its definition, an example of its use, or the word that it is lacking."""
