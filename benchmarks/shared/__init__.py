"""What the benchmarks of several subjects use."""
