"""`memoryhub mcp`: one owner's memory as tools for a model."""
