"""An agent that recalls, and says what it made of the answer."""


def rate(api, written, asked, **said):
    """Recalls, gives feedback on one memory, and returns the recall's id."""
    recall_id = api.recall(asked)["recall_id"]
    rate_again(api, recall_id, written, **said)
    return recall_id


def rate_again(api, recall_id, written, **said):
    api.ok("POST", f"recall/{recall_id}/feedback", {"memory_id": written["id"], **said})


def report(org, written):
    org.agent.ok("POST", f"memories/{written['id']}/flag")
    return org.reviewer.listed("reports")[-1]


def settle(org, reported, decision, **fields):
    path = f"reports/{reported['id']}/decision"
    return org.reviewer.call("POST", path, {"decision": decision, **fields})
