"""Audits: blind random samples of a run, and the precision that they certify."""
