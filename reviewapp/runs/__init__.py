"""Runs: the pipeline applied to a corpus by workers, and the records that come of it."""
