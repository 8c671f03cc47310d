"""Doing an audit: drawing a blind sample, taking its answers and closing it. Recall, likewise."""
