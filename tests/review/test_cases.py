import io
import json
import zipfile
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from audit.models import Entry
from memories.models import Delivery, Recall
from memoryhub.runtime import database as runtime
from review.models import Decision
from tests.support.feedback import rate, settle


@pytest.fixture
def run(database, monkeypatch):
    monkeypatch.setattr(runtime, "ready", nullcontext)

    def command(*arguments):
        output = io.StringIO()
        call_command("eval", "--json", *map(str, arguments), stdout=output)
        return json.loads(output.getvalue())

    return command


def archive(org):
    return zipfile.ZipFile(io.BytesIO(org.admin.call("POST", "evaluation-cases").content))


def rows(org, name):
    return [json.loads(line) for line in archive(org).read(name).splitlines()]


def hold(org, content, said):
    return org.agent.write(content, confidence=0.5, source={"text": said})


def test_cases_run_alike_from_the_database_and_from_the_download(org, run, tmp_path):
    cat, car = org.agent.write_all(["Has a cat named Quill.", "Drives a red van."])
    [rule] = org.share("rules", "Refunds take ten days.")
    rate(org.agent, cat, "cat", helpful=True, query="What is the cat called?")
    rate(org.agent, car, "van", wrong=True, query="Which van do they drive?")
    rate(org.admin, rule, "refunds", helpful=True, query="How long do refunds take?")
    org.reviewer.approve(hold(org, "Is allergic to peanuts.", "I am allergic to peanuts."))
    org.reviewer.decide(hold(org, "Likes rain.", "Nice weather today!"), "reject")

    def traces():
        with org.rows():
            return [model.objects.count() for model in (Recall, Delivery, Entry)]

    before = traces()
    scores, replayed = found = run("--org", org.name, "--from-feedback")
    assert traces() == before
    assert (scores["questions"], scores["hit"], round(scores["pollution"])) == (3, 100, 33)
    assert (replayed["checks"], replayed["failures"]) == (2, [])

    archive(org).extractall(tmp_path)
    assert run(tmp_path) == found
    assert org.events()[-2:] == ["owner.revealed", "evaluation.cases_exported"]


@pytest.mark.parametrize("decision", ["right", "correct", "delete"])
def test_a_report_is_a_case_only_as_the_reviewer_left_it(org, run, decision):
    car = org.agent.write("Drives a red van.")
    rate(org.agent, car, "van", wrong=True, query="Which van?")
    [scores] = run("--org", org.name, "--from-feedback")
    assert (scores["hit"], scores["pollution"]) == (None, 100)

    words = {"content": "Drives a blue van."} if decision == "correct" else {}
    settle(org, org.reviewer.listed("reports")[0], decision, **words)
    if words:
        [memory] = rows(org, "feedback.memories.jsonl")
        [question] = rows(org, "feedback.questions.jsonl")
        assert (memory["content"], [memory["id"]]) == (words["content"], question["expected"])
    else:
        assert org.admin.status("POST", "evaluation-cases") == 409


def test_a_rejection_that_the_extractor_would_repeat_fails_until_it_is_undone(org, run):
    org.reviewer.decide(hold(org, "Is allergic to peanuts.", "I am allergic to peanuts."), "reject")
    with pytest.raises(CommandError, match="1 checks failed"):
        run("--org", org.name, "--from-feedback")
    with org.rows():
        Decision.objects.update(undone_at=timezone.now())
    with pytest.raises(CommandError, match="no cases yet"):
        run("--org", org.name, "--from-feedback")


def test_feedback_is_some_organizations(run):
    with pytest.raises(CommandError, match="goes with --org"):
        run("--from-feedback")
