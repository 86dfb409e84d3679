"""A tree to a checked contract: names, types and lints."""
