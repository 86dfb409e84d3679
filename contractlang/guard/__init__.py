"""Live decisions. What runs before a call imports little: the engine is loaded only to start and to stop."""
