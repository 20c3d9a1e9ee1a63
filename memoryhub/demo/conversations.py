"""The demo's conversations. The local reader reads them, so starting costs no model calls."""

from audit.actors import Actor
from memories.actions.conversations import jobs
from memories.actions.conversations.messages import add_messages
from memories.inputs.conversations import Messages
from review.contradictions.find import find_contradictions

#: An owner, a namespace, and turns that alternate between the user and the assistant.
TALKS = [
    (
        "maya",
        "crm",
        "Hi! Our head office is in Bristol. My phone number is +44 7700 900123.",
        "Thanks, Maya. Is there anything else I should note?",
        "That's all for today.",
    ),
    (
        "maya",
        "support",
        "Could you check where container MSKU 402118 is?",
        "It cleared customs this morning. Shall I send the papers to your head office?",
        "Yes please. Our head office is in Cardiff, by the way.",
    ),
    (
        "lin",
        "support",
        "记住，我平时喜欢简短回复。我们的对账日是每月5号。",
        "好的，已记下。",
        "对了，对账日往后挪到每月10号了。这次先用英文回答。",
    ),
    (
        "maya",
        "support",
        "We use Hartley & Co as our customs broker, if you need to reach them.",
        "Noted, thank you.",
        "Actually we dropped Hartley, Portside does our customs clearance these days.",
    ),
]


def play(agent: Actor) -> None:
    for number, (owner_id, namespace, *turns) in enumerate(TALKS, 1):
        messages = [
            {"role": "assistant" if n % 2 else "user", "content": text}
            for n, text in enumerate(turns)
        ]
        session = {"owner_id": owner_id, "namespace": namespace, "session_id": f"talk-{number}"}
        stored = add_messages(agent, Messages.parse(session | {"messages": messages, "wait": True}))
        assert stored.job_id
        jobs.finish(agent, stored.job_id)
    find_contradictions(Actor.system(agent.organization_id), seconds=60)
