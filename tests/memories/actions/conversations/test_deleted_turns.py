"""A conversation stays deleted although its agent sends the whole history again."""

from urllib.parse import urlencode

import pytest

from tests.support.cast import OWNER, SESSION, assistant, tables_holding, user

DELETIONS = {
    "transcript": lambda org: org.host.ok("DELETE", f"messages?{urlencode(SESSION)}&memories=true"),
    "session": lambda org: org.compliance.ok("POST", "erasures", SESSION),
    "owner": lambda org: org.compliance.ok("POST", "erasures", {"owner_id": OWNER}),
}


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("what", DELETIONS)
def test_only_the_new_turns_of_a_resent_history_are_kept(org, judging, what, with_ids):
    word = f"quince{org.id}x"
    history = [user(f"Remember, I am allergic to {word}."), assistant(f"No {word}, then.")]
    history += [user("Remember, I own a canoe."), assistant("Noted."), user("bye")]
    if with_ids:
        history = [turn | {"id": str(n)} for n, turn in enumerate(history)]
    org.agent.say(*history[:2])
    DELETIONS[what](org)

    assert org.agent.post(*history[:2], wait=True)["stored"] == 0
    assert word not in str(org.agent.post(*history, dry_run=True))
    for count in (3, 4, 5, 5):
        org.agent.say(*history[:count])
    assert org.agent.transcript() == [turn["content"] for turn in history[2:]]
    assert org.agent.contents() == ["I own a canoe."]
    assert what == "transcript" or not tables_holding(word)


def test_deleted_words_may_be_said_anew(org):
    old = [user("hello"), assistant("Hi!"), user("go on"), assistant("Well…")]
    org.agent.post(*old)
    DELETIONS["transcript"](org)

    new = [user("a new start"), assistant("Good."), user("go on"), assistant("So…"), user("bye")]
    for count in range(1, len(new) + 1):
        org.agent.post(*old, *new[:count])
    assert org.agent.transcript() == [turn["content"] for turn in new]
    assert org.agent.post(*old, session_id="chat-2")["stored"] == len(old)
