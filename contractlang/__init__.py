"""Say beforehand what an AI agent's job is, then check that it was done."""
