"""Words as vectors, and finding the concepts whose names lie nearest."""
