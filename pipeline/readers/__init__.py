"""Readers find mentions; `merge` turns what they all found into one list."""
