"""The two states of a workspace, and what differs between them."""
