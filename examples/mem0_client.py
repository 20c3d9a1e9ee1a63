"""mem0's own client, with memoryhub behind it. Set MEMORYHUB_URL and MEMORYHUB_KEY."""

import os

os.environ["MEM0_TELEMETRY"] = "False"  # read when mem0 is imported

from mem0 import MemoryClient

client = MemoryClient(host=os.environ["MEMORYHUB_URL"], api_key=os.environ["MEMORYHUB_KEY"])

added = client.add("Remember, I am allergic to peanuts.", user_id="alice")
for result in added["results"]:
    print(result["event"], result["memory"])  # HELD means that it waits for a reviewer

for found in client.search("allergic to what?", filters={"user_id": "alice"})["results"]:
    print("Found:", found["memory"])

client.delete_all(user_id="alice")
print("Left:", client.get_all(filters={"user_id": "alice"})["count"])
