"""From a mention to an answer: build its menu, and pick a line."""
