"""Which figures in a paper's tables are its own results, on which benchmark and by which metric."""
