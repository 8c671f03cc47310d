"""The review desk, and the decisions that people make there."""
