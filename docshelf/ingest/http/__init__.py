"""Fetching within limits, and crawling docs sites."""
