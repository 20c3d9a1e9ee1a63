"""One caller stalls, floods or hangs up, on a real socket, and the others are served."""

import json
import os
import selectors
import socket
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse, IncompleteRead

import psutil
import pytest
from django.db import transaction

from memoryhub.web.front import MOST_OPEN
from memoryhub.web.peers import PIECE
from tests.support.cast import OWNER, Api, as_admin_role
from tests.support.processes import PATIENCE, Through, wait_for, web_process
from tests.support.transfer import sheet


@pytest.fixture(scope="module")
def impatient(database, tmp_path_factory):
    asked = {"MEMORYHUB_PEER_TIMEOUT": "1", "MEMORYHUB_IMPORT_MAX_MB": "1"}
    log = tmp_path_factory.mktemp("impatient") / "log"
    counting = "tests.support.counting_web"
    with web_process(log, environment=os.environ | asked, application=counting) as served:
        yield served


@pytest.fixture
def send():
    """Posts a request, or only its start, and leaves the answer unread."""
    with ExitStack() as sockets:

        def post(served, api, path, body, length=None):
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            peer = sockets.enter_context(socket.socket())
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
            peer.settimeout(PATIENCE)
            peer.connect(("127.0.0.1", served.port))
            framing = f"Content-Length: {length or len(data)}"
            if length == "chunked":
                framing, data = "Transfer-Encoding: chunked", b"%x\r\n%s\r\n" % (len(data), data)
            peer.sendall(
                f"POST /api/v1/{path} HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n"
                f"Authorization: Bearer {api.secret}\r\n"
                "Content-Type: application/json\r\n\r\n".encode()
                + data
            )
            return peer

        yield post


def answer(peer):
    response = HTTPResponse(peer)
    response.begin()
    return response


def answered(peers):
    with selectors.DefaultSelector() as selector:
        for peer in peers:
            selector.register(peer, selectors.EVENT_READ)
        return [key.fileobj for key, _events in selector.select(0)]


def assert_serves(served, org):
    api = Through(served, org.agent.secret)
    api.write("Likes tea.", key="drink")
    assert api.recalled("tea") == ["Likes tea."]
    assert [served.http.get(path).status_code for path in ("/livez", "/healthz")] == [200, 200]


def give_a_long_export(org):
    """Longer than the buffers of a socket."""
    org.agent.write("Likes tea.", source={"text": "tea"})
    longer = "UPDATE memories_source SET text = repeat('x', %s) WHERE organization_id = %s"
    as_admin_role(longer, [12 * 2**20, org.id])


def open_exports():
    return as_admin_role("SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction'")


@contextmanager
def writes_stuck(org):
    """Gives a function that counts the requests which wait for the owner's lock."""
    org.agent.write("Likes tea.")
    with transaction.atomic(using="admin"):
        as_admin_role("SELECT FROM memories_shelf WHERE organization_id = %s FOR UPDATE", [org.id])
        yield lambda: len(as_admin_role("SELECT pid FROM pg_locks WHERE NOT granted"))


def test_stalled_uploads_take_no_thread(web, org, outsider, send):
    keys = [org.key("admin") for _ in range(10)]
    stalled = [send(web, key, "memories", b"{", 100) for key in keys]
    stalled += [send(web, key, "memories", b"{", "chunked") for key in keys]
    stalled += [send(web, key, "imports", b" " * 2 * PIECE, 4 * PIECE) for key in keys]
    assert_serves(web, outsider)
    assert not answered(stalled)


def test_unread_exports_leave_room_even_for_anothers_export(web, org, outsider, send):
    give_a_long_export(org)
    unread = [send(web, org.admin, "exports", {}) for _ in range(8)]
    wait_for(lambda: len(answered(unread)) == 2)
    assert_serves(web, outsider)
    assert b"Likes tea." in web.post(outsider.admin.secret, "exports", {}).content
    assert len(answered(unread)) == 2


def test_a_flood_of_writes_and_batches_waits_behind_itself(web, org, outsider, send):
    def item(n):
        return {"owner_id": OWNER, "content": "Rows.", "key": f"k{n}"}

    batch = {"items": [item(0) | {"source": {"text": "row " * 600}}]}
    with writes_stuck(org) as stuck:
        flood = [send(web, org.agent, "memories/batch", batch) for _ in range(8)]
        flood += [send(web, org.agent, "memories", item(n)) for n in range(1, 11)]
        wait_for(lambda: stuck() == 1 + 6)
        assert_serves(web, outsider)
        assert web.post(outsider.agent.secret, "memories/batch", batch).status_code == 200

        # The server closes its end once it has seen that this caller no longer waits.
        gone = send(web, org.agent, "memories", item("gone"))
        assert_serves(web, outsider)
        gone.shutdown(socket.SHUT_WR)
        gone.recv(1)
        assert stuck() == 1 + 6
    assert {answer(peer).status for peer in flood} == {200, 201}
    assert Through(web, org.agent.secret).listed(f"memories?owner_id={OWNER}&key=kgone") == []


def test_recall_and_health_answer_while_every_other_thread_is_taken(web, org, outsider, send):
    outsider.agent.write("Likes tea.")
    write = {"owner_id": OWNER, "content": "Rows.", "key": "sport"}
    with writes_stuck(org) as stuck:
        flood = [send(web, org.key(), "memories", write) for _ in range(10)]
        wait_for(lambda: stuck() == 8)
        assert Through(web, outsider.agent.secret).recalled("tea") == ["Likes tea."]
        assert [web.http.get(path).status_code for path in ("/livez", "/healthz")] == [200, 200]
    assert {answer(peer).status for peer in flood} == {200, 201}


def test_a_request_that_had_to_wait_is_not_kept_in_memory(impatient, org, send):
    write = {"owner_id": OWNER, "content": "Rows.", "key": "sport"}
    with writes_stuck(org) as stuck:
        flood = [send(impatient, org.agent, "memories", write) for _ in range(16)]
        wait_for(lambda: stuck() == 6)
    assert {answer(peer).status for peer in flood} == {200, 201}
    wait_for(lambda: impatient.http.get("/requests-in-memory").text == "1")


def test_slow_peers_are_timed_out(impatient, org, send):
    give_a_long_export(org)
    unread = send(impatient, org.admin, "exports", {})
    silent = send(impatient, org.admin, "imports", b" " * 2 * PIECE, 4 * PIECE)
    dripping = send(impatient, org.agent, "memories", b" ", 100_000)
    wait_for(lambda: answered([dripping]) or not dripping.send(b" "))
    for peer in (silent, dripping):
        assert json.load(answer(peer))["code"] == "too_slow"

    export = answer(unread)
    wait_for(lambda: not open_exports())
    with pytest.raises(IncompleteRead):
        export.read()
    assert "ERROR" not in impatient.output


@pytest.mark.parametrize("padding", [0, 2 * PIECE])
@pytest.mark.parametrize("length", [4 * PIECE, "chunked"])
def test_half_a_request_is_never_acted_on(web, org, send, padding, length):
    body = json.dumps({"owner_id": OWNER, "content": "Rows."}).encode() + b" " * padding
    peer = send(web, org.agent, "memories", body, length)
    peer.shutdown(socket.SHUT_WR)
    assert b"created" not in peer.recv(1_000)
    assert Through(web, org.agent.secret).contents() == []


def test_a_large_body_is_kept_only_for_a_caller_who_is_signed_in(impatient, org, send):
    assert answer(send(impatient, Api("mh_none"), "imports", b" " * 2 * PIECE, 2**30)).status == 401

    def upload(path, size, **more):
        data = sheet("Grows quinces.") + b"\n" * size
        return impatient.http.post(path, files={"file": ("a.csv", data)}, **more)

    refused = upload("/api/v1/imports", 4 * 2**20, headers=org.admin.headers)
    assert (refused.status_code, "1 MB" in refused.text) == (413, True)
    cookies = f"memoryhub_session={org.signed_in('admin').session.session_key}"
    member = {"Cookie": f"{cookies}; memoryhub_csrf={'a' * 32}", "X-CSRFToken": "a" * 32}
    form = {"namespace": "default"}
    assert upload("/imports/upload", PIECE, headers=member, data=form).status_code == 302
    assert upload("/imports/upload", PIECE, data=form).status_code == 403


def test_a_caller_with_too_many_requests_open_is_refused(web, org, outsider, send):
    stalled = [send(web, org.agent, "memories", b"{", 100) for _ in range(MOST_OPEN + 1)]
    [refused] = wait_for(lambda: answered(stalled))
    assert json.load(answer(refused))["code"] == "busy"
    assert_serves(web, outsider)


def test_a_long_answer_and_odd_requests_arrive_whole(web, org):
    org.agent.write_all([{"content": "Rows.", "key": "k", "owner_id": "张三"}])
    api = Through(web, org.admin.secret)
    assert len(api.listed("memories?owner_id=张三")) == 1
    api.ok("POST", "namespaces", {"name": "a-b"})
    assert api.ok("GET", "namespaces/a%2Db")["name"] == "a-b"
    assert web.http.get("/%E5%BC%A0%FF").status_code == 404
    odd = [(b"User-Agent", "浏览器".encode()), (b"Cookie", b"a=\xff"), (b"Cookie", b"b=1")]
    assert web.http.get("/livez", headers=odd).status_code == 200
    assert web.http.head("/livez").status_code == 200

    script = web.http.get("/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js")
    assert len(script.content) == int(script.headers["Content-Length"]) > PIECE


def test_a_stopping_server_finishes_the_requests_it_has(impatient, org, send):
    """The last test to use this server."""
    with writes_stuck(org) as stuck:
        peer = send(impatient, org.agent, "memories", {"owner_id": OWNER, "content": "Rows."})
        wait_for(stuck)
        [_parent, *children] = impatient.family()
        impatient.process.terminate()
        wait_for(lambda: not any(is_listening(child) for child in children))
    assert answer(peer).status == 201


def is_listening(process):
    return any(each.status == psutil.CONN_LISTEN for each in process.net_connections())
