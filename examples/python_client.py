"""Write, change, recall and list. Needs MEMORYHUB_API_KEY."""

import asyncio

from memoryhub.client import AsyncMemoryHub, MemoryHub

with MemoryHub() as hub:
    hub.remember("Send invoices by email.", owner_id="alice", key="invoice.delivery")
    change = hub.remember("Send invoices by post.", owner_id="alice", key="invoice.delivery")
    print(change.outcome)

    for version in hub.versions(change.id):
        print(version.version, version.status, version.content)


async def main() -> None:
    async with AsyncMemoryHub() as hub:
        found = await hub.recall("How do we send invoices?", owner_id="alice")
        print(found.context)


asyncio.run(main())
