"""Namespaces with their policies, and the organization's settings."""

import pytest
from django.utils import timezone

from memories.models import ModelUse, Namespace
from memories.rules.policy import Policy

PAGE = "/namespaces/default"


def as_shown(browser):
    """What a browser would send back if the reader touched nothing."""
    shown = {
        f.name: "" if f.value() is None else f.value() for f in browser.get(PAGE).context["form"]
    }
    return shown | {f"initial-{name}": value for name, value in shown.items()}


def stored(org):
    with org.rows():
        return {k: v for k, v in Namespace.objects.get(name="default").settings.items() if v != {}}


def test_the_form_has_every_setting(org):
    names = {
        name.partition(".")[0] for name in org.signed_in("admin").get(PAGE).context["form"].fields
    }
    assert names == set(Policy.model_fields)


def test_an_untouched_form_saves_nothing(org):
    org.policy(ttls={"event": 100, "fact": 1}, guidance="One.\nTwo.", protected_keys=["a", "b"])
    browser = org.signed_in("admin")
    before = org.events()
    assert browser.post(PAGE, as_shown(browser)).status_code == 302
    assert org.events() == before


def test_only_what_changed_is_saved_so_another_admins_change_survives(org):
    org.policy(ttls={"event": 100, "fact": 86_400})
    browser = org.signed_in("admin")
    form = as_shown(browser)
    org.policy(hold_days=5)
    form |= {"mode": "review_all", "weights.use": "0", "sensitive_kinds.phone": "mask"}
    form |= {"ttls.fact": "", "ttls.task_state": "0.5", "protected_keys": "Plan.*\r\n\r\ncredit"}

    assert browser.post(PAGE, form).status_code == 302
    assert stored(org) == {
        "mode": "review_all",
        "hold_days": 5,
        "weights": {"use": 0},
        "sensitive_kinds": {"phone": "mask"},
        "ttls": {"event": 100, "task_state": 43_200},
        "protected_keys": ["plan.*", "credit"],
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("hold_below", "1.5"),
        ("hold_days", ""),
        ("mode", "other"),
        ("ttls.fact", "nan"),
        ("daily_tokens", str(2**53)),
        ("protected_keys", "x" * 300),
    ],
)
def test_a_bad_setting_is_marked_and_nothing_is_saved(org, name, value):
    browser = org.signed_in("admin")
    page = browser.post(PAGE, as_shown(browser) | {"grace_days": 1, name: value})
    assert (page.status_code, list(page.context["form"].errors), stored(org)) == (400, [name], {})


@pytest.mark.parametrize("way", ["console", "api", "stored earlier"])
def test_protected_keys_on_one_line_each_protect(org, way):
    typed = "Plan.*, credit，折扣、limit; "
    if way == "console":
        browser = org.signed_in("admin")
        assert browser.post(PAGE, as_shown(browser) | {"protected_keys": typed}).status_code == 302
    elif way == "api":
        org.policy(protected_keys=[typed])
    else:
        with org.rows():
            Namespace.objects.update(settings={"protected_keys": [typed]})
    keys = ["colour", "plan.name", "credit", "折扣", "limit", "credit,limit"]
    outcomes = [org.agent.write(f"Value {n}.", key=key)["outcome"] for n, key in enumerate(keys)]
    assert outcomes == ["created", *["held"] * 5]


def test_creating_one(org):
    browser = org.signed_in("admin")

    def create(name):
        return browser.post("/namespaces", {"name": name, "shared": 1}, follow=True)

    assert create("公司规定").context["namespace"].shared
    assert (create("公司规定").status_code, create("a/b").status_code) == (409, 400)
    assert browser.get("/namespaces/%00").status_code == 404


def test_counts_grantees_and_use(org):
    org.share("handbook", "Refunds take five days.")
    org.agent.write_all(["Likes tea.", {"content": "Has a cat.", "confidence": 0.1}])
    reader = org.key(namespaces=["handbook"])
    org.admin.ok("DELETE", f"keys/{org.key(namespaces=['handbook']).id}")

    assert org.admin.ok("GET", PAGE[1:])["counts"] == {"owners": 1, "active": 1, "held": 1}
    shared = org.admin.ok("GET", "namespaces/handbook")
    assert shared["counts"] == {"owners": 0, "active": 1, "held": 0}
    assert [each["reads_only"] for each in shared["granted"]] == [False, False, True]
    assert shared["granted"][-1]["id"] == reader.id

    with org.rows():
        place = {"organization_id": org.id, "namespace": Namespace.objects.get(name="default")}
        ModelUse.objects.create(
            **place, day=timezone.now(), prompt_tokens=1200, completion_tokens=34
        )
    assert "1,234" in org.signed_in("admin").get(PAGE).text


def test_origins_are_normalised(org):
    typed = (
        " HTTPS://App.Example.com:443/ \r\nhttps://app.example.com\r\n\r\nhttp://localhost:03000"
    )
    assert org.signed_in("admin").post("/organization", {"frame_origins": typed}).status_code == 302
    origins = org.admin.ok("GET", "organization")["frame_origins"]
    assert origins == ["https://app.example.com", "http://localhost:3000"]


def test_nothing_but_an_origin_is_taken(org):
    wrong = ["*", "'self'", "https:", "example.com", "ftp://a.test", "https://*.a.test"]
    tails = [
        "/path",
        "; script-src *",
        " b.test",
        "\nX: y",
        ",b",
        ":0",
        ":65536",
        "@b",
        "?",
        "\u212a",
    ]
    for origin in wrong + [f"https://a.test{tail}" for tail in tails]:
        refused = org.admin.call("PATCH", "organization", {"frame_origins": [origin]})
        assert refused.json()["errors"][0]["field"] == "frame_origins.0"

    page = org.signed_in("admin").post("/organization", {"frame_origins": "https://a.test\nb.test"})
    assert (page.status_code, "“b.test” is not" in page.text) == (400, True)
