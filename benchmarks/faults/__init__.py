"""Faults during a run."""
