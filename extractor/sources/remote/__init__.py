"""Papers from services on the network."""
