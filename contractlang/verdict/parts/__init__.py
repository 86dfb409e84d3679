"""`delegate … under`: whose each event was, and each subagent judged on its own."""
