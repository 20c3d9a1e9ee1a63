import json
from uuid import UUID

import pytest
from django.db import connection
from django.utils import timezone

from memories import tasks
from memories.actions.conversations import jobs
from memories.models import Job, ModelUse, Source
from tests.support.cast import OWNER, tables_holding, user
from tests.support.parallel import at_once

SAID = "I live in Ouagadougou."


def in_the_middle(chat, action):
    def once():
        chat.meanwhile = lambda: None
        action()
        connection.close()

    chat.meanwhile = once


def test_the_model_is_not_called_on_every_turn(org, chat):
    for n in range(19):
        org.agent.post(user("ok, go on", id=str(n)))
        org.work()
    assert chat.requests == []
    org.agent.post("and then?")
    org.work()
    assert len(chat.requests) == 1


def test_a_task_can_run_twice_at_once(org):
    job_id = UUID(org.agent.post(SAID)["job"]["id"])
    at_once(*[lambda: tasks.run_job(org.id, job_id)] * 4)
    with org.rows():
        assert (Source.objects.count(), Job.objects.get().attempts) == (1, 1)


def test_a_dead_workers_job_is_taken_over_and_a_slow_one_changes_nothing(org, chat):
    chat.propose(SAID)
    posted = org.agent.post(SAID)
    in_the_middle(chat, lambda: org.work(days_later=1))
    org.work()

    job = org.agent.job(posted)
    assert (job["status"], job["attempts"]) == ("done", 2)
    assert [result["outcome"] for result in job["results"]] == ["created"]
    assert org.events().count("memory.created") + org.events().count("memory.repeated") == 1


def test_a_caller_who_waits_takes_over_from_a_process_that_died(org):
    org.agent.post(user(SAID, id="1"))
    with org.rows():
        Job.objects.update(status="running", attempts=1, run_at=timezone.now())
    assert org.agent.say(user(SAID, id="1")) == [(SAID, "created")]


def test_erasing_an_owner_while_their_job_runs_leaves_nothing(org, chat):
    said, compliance = "I live in Bujumbura.", org.compliance
    chat.propose(said)
    org.agent.post(said, owner_id="leaving-7")
    in_the_middle(chat, lambda: compliance.ok("POST", "erasures", {"owner_id": "leaving-7"}))
    org.work()
    assert len(chat.requests) == 1
    assert not tables_holding("Bujumbura") | tables_holding("leaving-7")


def test_interleaved_jobs_each_write_to_their_own_organization(org, outsider):
    queued = [
        (each.id, UUID(each.agent.post(f"I own a {thing}.", owner_id=f"u{n}")["job"]["id"]))
        for n in range(25)
        for each, thing in ((org, "canoe"), (outsider, "tuba"))
    ]
    for arguments in queued:
        tasks.run_job(*arguments)
    for each, thing in ((org, "canoe"), (outsider, "tuba")):
        assert [m["content"] for m in each.admin.listed("memories")] == [f"I own a {thing}."] * 25


def test_a_long_job_goes_on_from_where_it_failed(org, chat):
    turns = [user(f"I own boat {n}. " + "It is a fine day. " * 150) for n in range(3)]
    chat.meanwhile = lambda: setattr(chat, "status", 500 if len(chat.requests) == 2 else 200)
    posted = org.agent.post(*turns, wait=True)
    assert posted["job"]["status"] == "failed"
    org.work(days_later=1)

    materials = [json.loads(request["messages"][1]["content"]) for request in chat.requests]
    asked = [turn["text"][:12] for each in materials for turn in each["turns"] if turn["new"]]
    assert asked == [f"I own boat {n}" for n in (0, 1, 1, 2)]


def test_retries_end_and_a_person_can_start_them_again(org, chat):
    chat.status = 500
    posted = org.agent.post(SAID, wait=True)
    for _ in jobs.BACKOFF:
        org.work(days_later=1)
    [failed] = org.admin.listed("jobs?status=failed")
    assert (failed["run_at"], failed["attempts"]) == (None, len(jobs.BACKOFF) + 1)

    chat.status = 200
    retry = f"jobs/{posted['job']['id']}/retry"
    org.admin.ok("POST", retry)
    org.work()
    assert org.agent.listed(f"jobs?owner_id={OWNER}")[0]["status"] == "done"
    assert org.admin.status("POST", retry) == 409


@pytest.mark.parametrize("cap", [{"daily_calls": 1}, {"daily_tokens": 120}])
@pytest.mark.parametrize("relief", ["tomorrow", "a higher cap"])
def test_a_daily_cap_delays_work_and_loses_none(org, chat, cap, relief):
    org.policy(**cap)
    org.agent.say("I like tea.")
    chat.propose(SAID)
    posted = org.agent.post(SAID, wait=True)
    assert (posted["job"]["status"], len(chat.requests)) == ("delayed", 1)
    [used] = org.admin.listed("usage")
    assert (used["calls"], used["prompt_tokens"], used["completion_tokens"]) == (1, 100, 20)

    if relief == "tomorrow":
        org.backdate(ModelUse, "day", 1)
        org.work(days_later=1)
    else:
        org.policy(daily_calls=5, daily_tokens=500)
        org.work()
    assert org.agent.contents() == [SAID]


def test_each_senders_words_are_their_own_proposal(org):
    other = org.key()
    org.agent.post("hello")
    other.post(SAID)
    org.work()
    [memory] = org.agent.listed(f"memories?owner_id={OWNER}")
    assert org.agent.versions(memory)[0]["proposed_by"]["id"] == other.id
