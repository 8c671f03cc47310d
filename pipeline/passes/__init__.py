"""A document's ways through the pipeline: first with no language model, and then with them."""
