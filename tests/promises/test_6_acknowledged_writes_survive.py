import signal
from contextlib import suppress
from threading import Thread

import httpx2
import psutil

from tests.support.processes import Installation, wait_for


def test_kill_9_of_everything_loses_and_doubles_nothing(database, tmp_path):
    with Installation(tmp_path) as here:
        here.ok("org", "create", "acme")
        key = here.ok("key", "create", "--org", "acme", "--role", "admin").strip()
        served = here.serve()
        acknowledged = []

        def write(server, number):
            body = {"owner_id": "u1", "content": f"Order {number} shipped.", "memory_type": "event"}
            headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": str(number)}
            return server.http.post("/api/v1/memories", json=body, headers=headers)

        def keep_writing():
            with suppress(httpx2.TransportError):
                while len(acknowledged) < 900 and write(served, len(acknowledged)).is_success:
                    acknowledged.append(f"Order {len(acknowledged)} shipped.")

        writer = Thread(target=keep_writing)
        writer.start()
        wait_for(lambda: len(acknowledged) > 40)
        for process in served.family()[::-1]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        writer.join()

        again = here.serve(port=served.port)
        assert "automatic recovery" in (here.data / "postgres.log").read_text()
        # The write in flight may or may not have committed. Its retry settles that.
        assert write(again, len(acknowledged)).status_code == 201
        expected = [*acknowledged, f"Order {len(acknowledged)} shipped."]

        def listed(path):
            headers = {"Authorization": f"Bearer {key}"}
            return again.http.get(f"/api/v1/{path}&limit=1000", headers=headers).json()["results"]

        assert [memory["content"] for memory in listed("memories?owner_id=u1")][::-1] == expected
        assert len(listed("audit?event=memory.created")) == len(expected)
        answer = again.post(key, "recall", {"owner_id": "u1", "query": "order 17"}).json()
        assert answer["results"][0]["content"] == "Order 17 shipped."
