"""The language server. Features return plain data; only `server` and `messages` speak the protocol."""
