"""The sequences that tie the layers together."""
