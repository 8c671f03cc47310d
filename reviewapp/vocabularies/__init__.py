"""Vocabulary releases, their vectors, and searching them."""
