"""The two readers, local and language model, and what they find in a conversation."""
