import json
import os
import re
import shlex
import subprocess
from uuid import uuid4

import pytest
from django.conf import settings

from tests.support.cast import OWNER
from tests.support.processes import COMMAND

NEXT = "\n---\n"


@pytest.mark.parametrize(
    ("page", "old", "new", "approved"),
    [("tutorial.md", "Leeds", "Bristol", "on paper"), ("tutorial.zh.md", "杭州", "成都", "纸质版")],
)
def test_the_tutorials_commands_do_what_it_says(web, page, old, new, approved):
    text = (settings.ASSETS_DIR / "docs" / page).read_text()
    unique = uuid4().hex
    text = text.replace("http://127.0.0.1:8000", web.url).replace("teashop", f"shop-{unique}")
    steps = re.findall(r"```sh\n(.*?)```", text.replace("reviewer@", f"{unique}@"), re.S)
    script = f'memoryhub() {{ {shlex.join(COMMAND)} "$@"; }}\n' + f"printf -- '{NEXT}'\n".join(
        steps
    )
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    printed = subprocess.check_output(["bash", "-ec", script], text=True, env=environment)
    _, said, changed, held, _, reviewed, panel, erased = map(answers, printed.split(NEXT))

    [kept] = said[0]["results"]
    assert old in kept["content"]
    assert [each["outcome"] for each in changed[0]["results"]] == ["superseded"]
    memories = changed[1]["context"].partition("</memories>")[0]
    assert new in memories and old not in memories
    assert held[1]["outcome"] == "held"
    assert approved in reviewed[1]["results"][0]["content"]
    assert "/panel/" in panel[0]["url"]
    assert "memoryhub-receipt/1" in str(erased[0]) and erased[1]["results"] == []


def answers(printed):
    """curl prints one JSON document straight after another."""
    found, rest = [], printed.strip()
    while rest.startswith("{"):
        document, end = json.JSONDecoder().raw_decode(rest)
        found.append(document)
        rest = rest[end:].strip()
    return found


def test_the_recipe_for_visitors_makes_what_they_say_expire(org):
    text = (settings.ASSETS_DIR / "docs/recipes.md").read_text()
    org.admin.ok("POST", "namespaces", {"name": "visitors"})
    org.policy("visitors", **json.loads(re.search(r"--policy '(.*?)'", text, re.S)[1]))
    org.agent.say("I am allergic to peanuts.", namespace="visitors")
    [kept] = org.agent.listed(f"memories?owner_id={OWNER}&namespace=visitors")
    assert kept["expires_at"]
