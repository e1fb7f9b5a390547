"""What the benchmarks share: a throwaway stack, a model stub, made-up text and the reporting."""
