import json

import pytest
from django.conf import settings
from django.core.management import CommandError

from audit import checkpoint_files, signing
from tests.support.cast import OWNER, Org
from tests.support.installed import command, installed_in, refusal


@pytest.fixture
def org(migrated, tmp_path):
    with installed_in(tmp_path / "here", migrated):
        org = Org()
        org.agent.write("Likes tea.", key="drink")
        org.admin.ok("POST", "audit/verify")
        yield org


@pytest.fixture
def change_key(monkeypatch):
    """Gives the public key that it replaces."""

    def change(secret):
        old = command("audit", "key").strip()
        monkeypatch.setattr(settings, "SIGNING_KEY", secret)
        return old

    return change


def faults(org):
    return [problem["fault"] for problem in org.admin.ok("POST", "audit/verify")["problems"]]


def test_all_that_older_keys_signed_still_verifies(org, change_key, migrated, tmp_path):
    receipt = tmp_path / "receipt.json"
    receipt.write_text(json.dumps(org.admin.ok("POST", "erasures", {"owner_id": OWNER})))
    command("backup", tmp_path / "before.backup")
    first = signing.public_key()
    assert "still the signing key" in refusal("audit", "rotate", "--from", first)

    for secret in ("second", "third"):
        old = change_key(secret)
        assert "audit rotate" in refusal("org", "list")
        assert "another signing key" in refusal("audit", "rotate", "--from", "0" * 64)
        command("audit", "rotate", "--from", old)
        assert faults(org) == []
    command("audit", "rotate", "--from", old)

    present, retired = signing.public_key(), command("audit", "key", "--retired").split()
    assert sorted(retired) == sorted([first, old])
    assert "Genuine" in command("receipt", "verify", receipt, "--key", first, "--key", present)
    with pytest.raises(CommandError, match="not signed with this key"):
        command("receipt", "verify", receipt, "--key", present)
    command("audit", "export", tmp_path / "log", "--org", org.name)
    assert "intact" in command("audit", "check", tmp_path / "log", "--key", present)

    command("backup", tmp_path / "after.backup")
    command("restore", tmp_path / "before.backup", "--yes")
    assert "intact" in command("audit", "verify")
    with installed_in(tmp_path / "new", migrated):
        command("restore", tmp_path / "after.backup", "--without-ledger")
        assert "intact" in command("audit", "verify")


@pytest.mark.parametrize("spoilt", ["before", "after"])
def test_a_rotation_blesses_nothing_and_the_old_key_signs_nothing_more(org, change_key, spoilt):
    path = settings.DATA_DIR / f"checkpoints/{org.id}/0/1.json"
    body = json.loads(checkpoint_files.read(org.id, 1)) | {"at": "2020-01-01T00:00:00+00:00"}
    unsigned = {name: value for name, value in body.items() if name != "signature"}
    signed_anew = json.dumps(signing.signed(unsigned))
    if spoilt == "before":
        path.write_text(json.dumps(body))
    command("audit", "rotate", "--from", change_key("second"))
    if spoilt == "after":
        path.write_text(signed_anew)
    assert faults(org) == ["false_checkpoint"]
