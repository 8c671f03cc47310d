"""From a mention to an answer: encode it, build its menu, pick a line."""
