"""A run's artifacts as plain values. Nothing here knows of contracts."""
