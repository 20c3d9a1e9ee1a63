"""The overview: its charts, how they are drawn, and its page."""
