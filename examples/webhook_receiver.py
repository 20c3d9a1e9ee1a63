"""Deletes a downstream copy of memories when memoryhub erases them.

WEBHOOK_SECRET=whsec_... python webhook_receiver.py
"""

import os
import sqlite3
from wsgiref.simple_server import make_server

from standardwebhooks import Webhook, WebhookVerificationError

#: Keep the `id` and `version` that came with each memory: they are what an event names.
SCHEMA = "CREATE TABLE IF NOT EXISTS copies (memory_id, version, owner_id, content)"


def erase_copies(database, data):
    """Doing it twice does no harm, so a repeated delivery needs no care."""
    for memory_id in data["memory_ids"] + data["redacted_ids"]:
        database.execute("DELETE FROM copies WHERE memory_id = ?", [memory_id])
    database.executemany(
        "DELETE FROM copies WHERE memory_id = :memory_id AND version = :version", data["versions"]
    )


def receiver(secret, database):
    def application(request, respond):
        body = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        headers = {
            f"webhook-{name}": request.get(f"HTTP_WEBHOOK_{name.upper()}", "")
            for name in ("id", "timestamp", "signature")
        }
        try:
            event = Webhook(secret).verify(body, headers)
        except WebhookVerificationError:
            respond("401 Unauthorized", [])
            return []
        if event["type"] == "memory.erased":
            with database:  # commit before answering: a 2xx is never sent again
                erase_copies(database, event["data"])
        respond("204 No Content", [])
        return []

    return application


if __name__ == "__main__":
    copies = sqlite3.connect("copies.db")
    copies.execute(SCHEMA)
    make_server("127.0.0.1", 9000, receiver(os.environ["WEBHOOK_SECRET"], copies)).serve_forever()
