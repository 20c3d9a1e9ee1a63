"""A checkpointer keeps the thread, and memoryhub what outlasts it. Needs MEMORYHUB_API_KEY.

With OPENAI_MODEL and OPENAI_API_KEY a model replies. Without, the agent shows its system prompt.
"""

import os
import re
from dataclasses import dataclass
from uuid import NAMESPACE_OID, uuid5

from langchain_core.messages import AIMessage, SystemMessage, convert_to_openai_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from openai import OpenAI

from memoryhub.client import MemoryHub
from memoryhub.client.langgraph import Held, MemoryHubStore


@dataclass
class User:
    id: str


def listen(state: MessagesState, runtime: Runtime[User]) -> dict:
    told = re.match(r"(?i)(?:remember|记住)\W+(.+)", state["messages"][-1].text)
    if told:
        key = uuid5(NAMESPACE_OID, told[1]).hex  # so that saying it twice makes one note
        try:
            runtime.store.put(("memories", runtime.context.id), key, {"text": told[1]})
        except Held:
            return {"messages": [SystemMessage("That note waits for a reviewer. Say so.")]}
    return {}


def reply(state: MessagesState, runtime: Runtime[User]) -> dict:
    # The block opens with the user's profile, and goes on with what bears on the last message.
    *earlier, query = (message.text for message in state["messages"] if message.type != "system")
    prompt = hub.recall(
        query, owner_id=runtime.context.id, profile=True, earlier_turns=earlier
    ).context
    if not (model := os.environ.get("OPENAI_MODEL")):
        return {"messages": [AIMessage(prompt)]}
    messages = convert_to_openai_messages([SystemMessage(prompt), *state["messages"]])
    completion = OpenAI().chat.completions.create(model=model, messages=messages)
    return {"messages": [AIMessage(completion.choices[0].message.content)]}


graph = StateGraph(MessagesState, context_schema=User)
graph.add_sequence([listen, reply]).add_edge(START, "listen")

with MemoryHub() as hub:
    store = MemoryHubStore(hub, owner_at=1, memory_type="preference")
    agent = graph.compile(checkpointer=InMemorySaver(), store=store)
    for thread, words in [("monday", "Remember, I like short replies"), ("friday", "What is DNS?")]:
        config = {"configurable": {"thread_id": thread}}
        state = agent.invoke({"messages": [("user", words)]}, config, context=User("alice"))
        print(f"{thread}: {words}\n  {state['messages'][-1].text}")
