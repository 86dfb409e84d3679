"""Agents' logs as events, a module for each format."""
