"""Judges give a verdict on a record's answer; `layers.judge` chooses which one is asked."""
