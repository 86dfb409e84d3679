"""Checks and evidence to a report."""
