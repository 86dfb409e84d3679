"""A checked contract to executable checks and JSON Schema."""
