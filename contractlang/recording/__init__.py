"""Observing a workspace, and executing evidence commands."""
