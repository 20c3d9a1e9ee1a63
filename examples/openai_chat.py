"""A chat that remembers. Needs MEMORYHUB_API_KEY, OPENAI_API_KEY and OPENAI_MODEL."""

import os
from uuid import uuid4

from openai import OpenAI

from memoryhub.client import MemoryHub
from memoryhub.client.openai import Chat

history = [
    {"role": "system", "content": "You help to plan meals."},
    {"role": "user", "content": "I am allergic to peanuts. Which food should I cook tonight?"},
]

with OpenAI() as client, MemoryHub() as hub:
    chat = Chat(client, hub, owner_id="alice", session_id=uuid4().hex)
    with chat.create(model=os.environ["OPENAI_MODEL"], messages=history, stream=True) as stream:
        for chunk in stream:
            if chunk.choices:
                print(chunk.choices[0].delta.content or "", end="", flush=True)
print()
