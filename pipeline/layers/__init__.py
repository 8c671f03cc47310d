"""Reliability layers. Each takes a record and gives a verdict on its answer."""
