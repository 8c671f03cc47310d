"""Coding a corpus: starting a run, processing its documents, shipping, re-reading and hand-over."""
