"""Whether votes and verdicts tell right from wrong, and what language models add and cost."""
