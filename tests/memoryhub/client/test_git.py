import os
import subprocess
from pathlib import Path

import pytest

from memoryhub.client.git import command
from memoryhub.client.git.intent import as_write
from memoryhub.client.git.repository import Commit, git
from tests.support.adapters import EXAMPLES
from tests.support.cast import OWNER, tables_holding
from tests.support.processes import wait_for

HOOK = Path(".git/hooks/post-commit")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(tmp_path)
    git("init", "--initial-branch=main")
    for name, value in {"user.name": "Ann", "user.email": "ann@example.com"}.items():
        git("config", name, value)
    git("config", "memoryhub.owner", OWNER)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        command.main(list(arguments))
        return capsys.readouterr().out

    return run


def commit(message, *paths, text="code"):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git("add", "--all")
    git("commit", "--message", message)
    return git("rev-parse", "HEAD").strip()


def test_intent_and_paths_are_kept_and_never_the_diff(run, org):
    patch = "diff --git a/x b/x\n+diffmarker"
    message = f"重试失败的扣款\n\n网关会丢请求。\n\nSigned-off-by: Ann <ann@example.com>\n{patch}"
    commit_id = commit(message, "billing/扣 款.py", "README", text="diffmarker")
    assert run("record") == f"{commit_id[:10]} created\n"

    [memory] = org.agent.listed(f"memories?owner_id={OWNER}")
    assert memory["content"] == "重试失败的扣款\n\n网关会丢请求。"
    assert memory["attributes"] == {"paths": ["README", "billing/扣 款.py"]}
    assert (memory["memory_type"], memory["source"]["message_id"]) == ("event", commit_id)
    assert tables_holding("diffmarker") == set()


def test_recall_filters_by_path(run, monkeypatch):
    commit("Cache the price list", "api/prices.py")
    commit("Cache the old price list", "api_v1/prices.py")
    git("mv", "api/prices.py", "tariffs.py")
    commit("Call them tariffs")
    commit("Cache the stock levels", "api/stock.py")
    run("record", "--last", "10")

    def subjects(*arguments):
        return {line.split(" ", 2)[2] for line in run("recall", *arguments).splitlines()}

    assert subjects("cache", "--path", "api") == {"Cache the price list", "Cache the stock levels"}
    monkeypatch.chdir("api")
    assert subjects("--path", "prices.py") == {"Cache the price list", "Call them tariffs"}
    with pytest.raises(SystemExit, match="outside"):
        run("recall", "--path", "../..")


def test_a_rebase_is_a_repeat_and_a_merge_is_passed_over(run, org):
    commit("Start", "a")
    git("switch", "--create", "topic")
    commit("Add the basket", "basket.py")
    run("record")
    git("switch", "main")
    commit("Add the till", "till.py")
    git("rebase", "main", "topic")
    assert run("record").endswith("duplicate\n")

    git("switch", "main")
    git("merge", "--no-ff", "--no-edit", "topic")
    assert run("record") == ""
    assert org.agent.contents() == ["Add the basket"]


def test_a_huge_commit_keeps_its_folders(hub):
    paths = ["setup.py", *(f"vendor/lib{n % 3}/module_{n}.py" for n in range(5_000))]
    write = as_write(Commit("c0ffee", "2024-03-09", "Vendor " * 2_000, paths), OWNER, "default")
    folders = ["setup.py", "vendor/lib0/", "vendor/lib1/", "vendor/lib2/"]
    assert hub.get(hub.remember(**write).id).attributes == {"paths": folders}


def test_under_review_a_commit_waits(run, org):
    org.policy(mode="review_all")
    commit("Add the basket", "basket.py")
    assert run("record").endswith("held\n")
    assert run("recall") == ""


def test_a_commit_neither_waits_nor_fails_when_the_server_is_silent(run, silent, silent_url):
    run("install", "--owner", OWNER, "--url", silent_url)
    commit("Add the basket", "basket.py", "argparse.py", text="raise SystemExit('imported')")

    # The commit is over, and the hook's request is still open.
    silent.settimeout(60)
    connection, _address = silent.accept()
    log = Path(".git/memoryhub.log")
    assert log.read_text() == ""
    with connection:
        connection.recv(65_536)
        connection.sendall(b"HTTP/1.1 500 Broken\r\nContent-Length: 0\r\n\r\n")
        assert "500" in wait_for(log.read_text)


def test_somebody_elses_hook_is_left_alone(run):
    run("install", "--owner", OWNER)
    run("install", "--owner", OWNER)
    run("uninstall")
    assert not HOOK.exists()

    HOOK.write_text("#!/bin/sh\necho mine\n")
    with pytest.raises(SystemExit, match="Add this line"):
        run("install", "--owner", OWNER)
    with pytest.raises(SystemExit, match="Nothing was removed"):
        run("uninstall")
    assert HOOK.read_text() == "#!/bin/sh\necho mine\n"


def test_mistakes_are_named(run):
    commit("Start", "a")
    with pytest.raises(SystemExit, match="nonesuch"):
        run("record", "nonesuch")
    with pytest.raises(SystemExit, match="1"):
        run("record", "--namespace", "not a name")
    git("config", "--unset", "memoryhub.owner")
    with pytest.raises(SystemExit, match="--owner"):
        run("recall")


def test_the_example():
    printed = subprocess.check_output([EXAMPLES / "git_hook.sh"], text=True, timeout=120)
    assert printed.endswith(
        "Retry a failed charge three times\n"
        "    The gateway drops calls during its nightly restart.\n"
    )
