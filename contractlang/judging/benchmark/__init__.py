"""The method of HumanAgencyBench, for any rubric: make queries, score systems on them, and measure the judges."""
