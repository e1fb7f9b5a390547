"""Messages: storing a turn, the window, and the background work that a conversation is due."""
