"""The consistency lab."""
