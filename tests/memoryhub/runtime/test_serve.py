import re
import shlex
import signal
import socket
import stat
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.support.cast import OWNER, SESSION, as_admin_role, user
from tests.support.processes import Installation, free_port, is_alive, wait_for


@pytest.fixture
def here(database, tmp_path):
    with Installation(tmp_path) as installation:
        yield installation


def one_sentence(done):
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr.strip().splitlines()[-1]


def test_a_first_start_leads_to_a_first_recall_and_stops_cleanly(here):
    served = here.serve()
    link = re.search(r"http\S+/setup/\w+", served.output)[0]
    served.http.get(link)
    form = {"organization": "Acme", "email": "ada@example.com", "password": "correct horse battery"}
    form["csrfmiddlewaretoken"] = served.http.cookies["memoryhub_csrf"]
    welcome = served.http.post(link, data=form).text.replace("&#x27;", "'").replace("&quot;", '"')

    for line in re.findall(r"<pre>(curl .*?)</pre>", welcome):
        command = [*shlex.split(line), "--silent", "--noproxy", "*"]
        answer = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert '"content":"Alice is allergic to peanuts."' in answer
    assert served.http.get(link).status_code == 404
    assert stat.S_IMODE(here.data.stat().st_mode) == 0o700

    assert "already serving" in one_sentence(here.run("serve", "--port", free_port()))
    assert here.ok("org", "list") == "Acme\n"
    assert served.is_healthy()

    family = served.family()
    assert served.stop(signal.SIGINT) == 0
    assert not any(is_alive(process) for process in family)
    assert "/setup/" not in here.serve().output


def test_the_workers_extract_what_an_agent_posts_even_after_being_killed(here):
    here.ok("org", "create", "acme")
    key = here.ok("key", "create", "--org", "acme", "--role", "agent").strip()
    served = here.serve()
    # Below the two in charge, one is waiting for a task and dies holding the queue's lock.
    wait_for(lambda: len(served.processes("workers")) == 6)
    for process in served.processes("workers")[2:]:
        with suppress(psutil.NoSuchProcess):
            process.kill()

    said = SESSION | {"messages": [user("记住，我平时喜欢简短回复")]}
    assert served.post(key, "messages", said).status_code == 202
    asked = {"owner_id": OWNER, "query": "我喜欢什么风格的回复"}
    wait_for(lambda: "简短" in served.post(key, "recall", asked).json()["context"])
    assert "failed" not in here.ok("doctor")


def test_killing_serve_alone_takes_its_children_and_the_next_start_goes_on(here):
    served = here.serve("--demo")
    key = re.search(r"agent +(mh_\w+)", served.output)[1]
    postgres = here.postgres()
    children = set(served.family()[1:]) - {postgres, *postgres.children()}
    served.stop(signal.SIGKILL)

    again = here.serve("--demo", port=served.port)
    assert not any(is_alive(child) for child in children)
    answer = again.post(key, "recall", {"owner_id": "lin", "query": "发票怎么开"}).json()
    assert "电子专票" in answer["results"][0]["content"]
    assert here.ok("org", "list") == "memoryhub demo\n"
    again.stop()
    assert not is_alive(postgres)


def test_the_workers_purge_and_a_dead_database_comes_back(here):
    here.ok("org", "create", "acme")
    key = here.ok("key", "create", "--org", "acme", "--role", "admin").strip()
    here.ok("namespace", "change", "default", "--org", "acme", "--policy", '{"grace_days": 0}')
    served = here.serve()
    headers = {"Authorization": f"Bearer {key}"}
    written = served.post(key, "memories", {"owner_id": "u1", "content": "Tea."}).json()
    path = f"/api/v1/memories/{written['id']}"
    served.http.delete(path, headers=headers)
    assert served.http.get(path, headers=headers).status_code == 200

    here.ok(
        "shell", "-c", "from django_q.tasks import async_task; async_task('memories.tasks.sweep')"
    )
    wait_for(lambda: served.http.get(path, headers=headers).status_code == 404)

    here.postgres().kill()
    wait_for(lambda: "PostgreSQL stopped" in served.output and served.is_healthy())
    assert served.post(key, "memories", {"owner_id": "u1", "content": "Gin."}).status_code == 201


def test_a_busy_port_is_named(here):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = here.run("serve", "--port", port)
    assert one_sentence(done) == f"Port {port} is already in use: choose another with --port."


def test_a_failed_download_is_named(here, tmp_path, model_server):
    """The scripted server stands in for a hub that has nothing."""
    hub = {"HF_ENDPOINT": f"http://127.0.0.1:{model_server.server_port}", "HF_HOME": str(tmp_path)}
    done = here.run("serve", "--port", free_port(), MEMORYHUB_EMBEDDING_MODEL="no/model", **hub)
    assert one_sentence(done).startswith("Could not download the embedding model no/model")


def test_a_malformed_setting_is_named(here):
    done = here.run("org", "list", MEMORYHUB_WEB_THREADS="many")
    assert one_sentence(done) == "MEMORYHUB_WEB_THREADS must be a whole number above 0."


def test_a_configured_database_takes_two_roles(database, tmp_path):
    from django.conf import settings

    as_admin_role("CREATE DATABASE external")
    urls = {
        alias: f"postgresql://{db['USER']}:{db['PASSWORD']}@/external?host={db['HOST']}"
        for alias, db in settings.DATABASES.items()
    }
    with Installation(tmp_path, DATABASE_URL=urls["default"]) as here:
        assert "needs migrating" in one_sentence(here.run("org", "list"))
        powerful = here.run("serve", "--port", free_port(), MEMORYHUB_DATABASE_URL=urls["admin"])
        assert "row-level security" in one_sentence(powerful)

        assert here.run("migrate", MEMORYHUB_DATABASE_ADMIN_URL=urls["admin"]).returncode == 0
        here.ok("org", "create", "acme")
        key = here.ok("key", "create", "--org", "acme", "--role", "agent").strip()
        assert here.serve().post(key, "memories", {"owner_id": "u", "content": "Tea."}).is_success
        assert not (here.data / "postgres").exists()
        for name in ("hash", "signing"):
            other = {f"MEMORYHUB_{name.upper()}_KEY": "x"}
            assert f"another {name} key" in one_sentence(here.run("org", "list", **other))
