"""Cited answers from the docs: one question, or a conversation."""
