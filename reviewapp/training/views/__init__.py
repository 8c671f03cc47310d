"""The pages of the memory, the learner and the trust score."""
