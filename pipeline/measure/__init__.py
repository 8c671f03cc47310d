"""Measuring the pipeline against gold. There is one scorer, in `scoring`."""
