from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.rules.gate import REVIEWER_ONLY, Case, Current, Verdict, decide
from memories.rules.policy import Policy
from memories.rules.vocabulary import MemoryType, Outcome, Reason

NOW = datetime(2030, 1, 10, tzinfo=UTC)
EARLIER = NOW - timedelta(days=1)
OLD = Current("fact", EARLIER)
NEWER = Current("fact", NOW + timedelta(days=1))
MUCH_USED = Current("fact", EARLIER, days_used=3)


def held(reason):
    return Verdict(Outcome.HELD, reason)


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        ({}, Verdict(Outcome.CREATED)),
        ({"policy": Policy(mode="read_only"), "repeats_active": True}, Verdict(None)),
        ({"repeats_active": True, "confidence": 0.1, "shared": True}, Verdict(Outcome.DUPLICATE)),
        ({"repeats_unwanted": True, "reads_as_takeover": True}, Verdict(Outcome.SUPPRESSED)),
        ({"reads_as_takeover": True, "by_owner": True}, held(Reason.TAKEOVER)),
        ({"memory_type": "procedure", "by_host": True}, held(Reason.PROCEDURE)),
        ({"current": Current("procedure", EARLIER)}, held(Reason.PROCEDURE)),
        ({"key": "account.tier", "by_owner": True}, held(Reason.PROTECTED_KEY)),
        ({"key": "account.tier", "by_host": True}, Verdict(Outcome.CREATED)),
        (
            {"key": "plan.x", "policy": Policy(protected_keys=["Plan.*"])},
            held(Reason.PROTECTED_KEY),
        ),
        ({"shared": True}, held(Reason.SHARED_NAMESPACE)),
        ({"policy": Policy(mode="review_all")}, held(Reason.REVIEW_ALL)),
        ({"confidence": 0.79, "current": NEWER}, held(Reason.LOW_CONFIDENCE)),
        ({"confidence": 0.8}, Verdict(Outcome.CREATED)),
        ({"current": NEWER, "confidence": 0.8}, Verdict(Outcome.HISTORICAL)),
        ({"current": Current("fact", NOW)}, Verdict(Outcome.SUPERSEDED)),
        ({"current": MUCH_USED}, held(Reason.HEAVY_USE)),
        ({"current": MUCH_USED, "independent_sources": 2}, Verdict(Outcome.SUPERSEDED)),
        ({"current": MUCH_USED, "by_owner": True, "confidence": 0}, Verdict(Outcome.SUPERSEDED)),
        ({"current": Current("fact", EARLIER, days_used=2)}, Verdict(Outcome.SUPERSEDED)),
        ({"current": Current("task_state", EARLIER, days_used=7)}, Verdict(Outcome.SUPERSEDED)),
        ({"current": OLD, "confidence": 0.9}, Verdict(Outcome.SUPERSEDED)),
        ({"current": OLD, "confidence": 0.85}, held(Reason.CONFLICT)),
        ({"current": OLD, "permanent": False}, held(Reason.SUSPECTED_CONFLICT)),
        ({"current": OLD, "undated_import": True}, held(Reason.SUSPECTED_CONFLICT)),
        (
            {"current": OLD, "approved": True, "shared": True, "confidence": 0},
            Verdict(Outcome.SUPERSEDED),
        ),
        ({"current": NEWER, "approved": True}, Verdict(Outcome.HISTORICAL)),
    ],
)
def test_the_first_rule_that_applies_wins(case, verdict):
    assert decide(Case(**{"policy": Policy(), "stated_at": NOW, **case})) == verdict


flags = ("permanent", "undated_import", "reads_as_takeover", "shared", "by_host", "by_owner")
cases = st.builds(
    Case,
    policy=st.sampled_from([Policy(), Policy(mode="review_all")]),
    stated_at=st.just(NOW),
    memory_type=st.sampled_from(MemoryType),
    key=st.sampled_from(["", "colour", "account.tier"]),
    confidence=st.floats(0, 1),
    independent_sources=st.integers(1, 3),
    current=st.sampled_from([None, OLD, NEWER, MUCH_USED]),
    **dict.fromkeys(flags, st.booleans()),
)


@given(cases)
def test_only_a_reviewers_approval_passes_the_reviewer_only_row(case):
    guarded = (
        case.reads_as_takeover
        or case.shared
        or case.memory_type == "procedure"
        or case.policy.mode == "review_all"
        or (case.key == "account.tier" and not case.by_host)
    )
    assert (decide(case).reason in REVIEWER_ONLY) == guarded
    case.approved = True
    assert (decide(case).outcome == Outcome.HELD) == (guarded and case.by_owner)
