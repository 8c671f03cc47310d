"""Training learners and fitting trust models, and the pages about what has been learned."""
