"""The review desk: the pages on which people make decisions."""
