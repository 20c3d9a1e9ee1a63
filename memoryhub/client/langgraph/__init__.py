"""A LangGraph store. It needs the `langgraph` extra."""

from memoryhub.client.langgraph.store import Held, MemoryHubStore, NotStored

__all__ = ["Held", "MemoryHubStore", "NotStored"]
