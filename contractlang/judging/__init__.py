"""Rubrics put to a model or a person, and the benchmark that measures systems and judges by them."""
