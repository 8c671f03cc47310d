"""Speed at size."""
