"""Learning from decisions: training a learner, and fitting the trust score."""
