"""Makes whatever a route's `{id}` can stand for, new each time, so that any request can succeed."""

from uuid import uuid4

from memories.models import Job, Report, Version
from review.models import Contradiction
from tests.promises.routes import API, CHANNEL, HOOK, IN_SUPPORT, SECRET
from tests.support.cast import OWNER
from tests.support.transfer import imported, sheet, upload, uploaded

_MAKERS = {"import": "upload", "legal hold": "legal_hold", "request": "subject_request"}


def unique():
    return f"x{uuid4().hex[:12]}"


class Things:
    def __init__(self, org, owner=OWNER, text=SECRET):
        self.org, self.owner, self.text = org, owner, text

    def id_for(self, call):
        """The `{id}` of a call in the API's table."""
        if call == "POST imports/{id}/undo":
            return imported(self.org, self._sheet())["id"]
        if call == "GET audit/export.{id}":
            return "csv"
        kind = API[call][2]
        return getattr(self, _MAKERS.get(kind, kind))()

    def request(self, call):
        """The `{id}` and body of a call in the API's table, for the admin's key to send."""
        named, body = self.id_for(call) if "{id}" in call else None, API[call][1]
        match call:
            case "POST recall/{id}/feedback":
                body = body | {"memory_id": self._recalled}
            case "POST reviews/decisions":
                body = {"items": [{"id": self.review(), "decision": "reject"}]}
            case "POST evaluation-cases":
                recall = self.recall()
                said = {"memory_id": self._recalled, "helpful": True, "query": self.text}
                self.org.admin.ok("POST", f"recall/{recall}/feedback", said)
            case "POST imports":
                body = {"file": uploaded(self._sheet())}
            case "POST namespaces":
                body = {"name": unique()}
            case "POST members":
                body = body | {"email": f"{unique()}@example.com"}
        return named, body

    def memory(self):
        return self._write()["id"]

    def deleted(self):
        self.org.agent.delete(written := self._write())
        return written["id"]

    def review(self):
        return self._write(confidence=0.5)["review_id"]

    def rejected(self):
        self.org.reviewer.decide(held := self._write(confidence=0.5), "reject")
        return held["review_id"]

    def recall(self):
        self.memory()
        found = self.org.admin.recall(self.text, owner_id=self.owner)
        self._recalled = found["results"][0]["id"]
        return found["recall_id"]

    def report(self):
        self.org.agent.ok("POST", f"memories/{(memory := self.memory())}/flag")
        with self.org.rows():
            return Report.objects.get(version__memory=memory).id

    def pair(self):
        memories = [self.memory(), self.memory()]
        with self.org.rows():
            older, newer = Version.objects.filter(memory__in=memories).order_by("id")
            pair = {"older": older, "newer": newer, "found_at": newer.recorded_at}
            return Contradiction.objects.create(organization_id=self.org.id, **pair).id

    def conversation(self, **session):
        """One in which each of the routes about a session finds something."""
        session = IN_SUPPORT | {"owner_id": self.owner} | session
        job = self.org.agent.post(self.text, **session)["job"]["id"]
        self.org.agent.ok("PUT", "state", session | {"value": {"note": self.text}})
        return job

    def job(self):
        job = self.conversation(session_id=unique())
        with self.org.rows():
            Job.objects.filter(id=job).update(status="failed")
        return job

    def stranger(self):
        """An owner who can be erased or held without upsetting anything else."""
        self._write(owner_id=(name := unique()))
        return name

    def operation(self):
        return self.org.in_bulk("retire", owner_id=self.stranger())["id"]

    def erasure(self):
        return self._post("erasures", {"memory_id": self.memory()})

    def legal_hold(self):
        return self._post("legal-holds", {"owner_id": self.stranger(), "matter": "An inquiry"})

    def subject_request(self):
        return self._post("requests", {"owner_id": self.stranger(), "kind": "access"})

    def upload(self):
        return upload(self.org, self._sheet())["id"]

    def key(self):
        return self.org.key().id

    def member(self):
        return self.org.member("reviewer").id

    def namespace(self):
        return self.org.admin.ok("POST", "namespaces", {"name": unique()})["name"]

    def webhook(self):
        return self._post("webhooks", HOOK)

    def delivery(self):
        return self._post(f"webhooks/{self.webhook()}/test")

    def channel(self):
        return self._post("channels", CHANNEL)

    def disconnect(self):
        """Leaves nothing for a worker to send. An organization may have only a few of these."""
        for kind in ("webhooks", "channels"):
            for each in self.org.admin.listed(kind):
                self.org.admin.ok("DELETE", f"{kind}/{each['id']}")

    def _write(self, **fields):
        return self.org.agent.write(self.text, **{"owner_id": self.owner, "key": unique()} | fields)

    def _post(self, path, body=None):
        return self.org.admin.ok("POST", path, body)["id"]

    def _sheet(self):
        return sheet(self.text, "", owner_id=unique(), key="imported")
