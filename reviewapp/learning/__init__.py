"""What a run may know of decisions: the memory, examples, learners and trust models."""
