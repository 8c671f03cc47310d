"""The review pages, and the JSON endpoints that the bench's scripts call."""
