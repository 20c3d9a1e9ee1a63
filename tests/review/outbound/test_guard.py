from contextlib import suppress
from ipaddress import ip_address, ip_network
from socketserver import StreamRequestHandler, TCPServer
from time import sleep

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings

from memoryhub.runtime.configuration import Environment
from review.outbound import guard
from review.outbound.addresses import is_allowed
from review.tasks import notify_organization
from tests.support.receivers import loopback_allowed, run_webhooks, serving

PRIVATE = """127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::10.0.0.1 ::ffff:10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::"""
PUBLIC = "11.0.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1"


def passing(addresses):
    return [each for each in addresses.split() if is_allowed(ip_address(each))]


def try_once(org, url):
    hook = org.admin.ok("POST", "webhooks", {"url": url})
    queued = org.admin.ok("POST", f"webhooks/{hook['id']}/test")
    run_webhooks(org)
    [attempt] = org.admin.ok("GET", f"webhooks/deliveries/{queued['id']}")["tries"]
    return attempt["failure"]


def test_only_public_addresses_pass_unless_the_operator_adds_a_network():
    assert passing(PRIVATE) == []
    assert passing(PUBLIC) == PUBLIC.split()
    with override_settings(ALLOWED_NETWORKS=[ip_network("192.168.0.0/24")]):
        assert passing(PRIVATE) == ["192.168.0.1"]


def test_a_malformed_setting_is_named(monkeypatch):
    monkeypatch.setenv("MEMORYHUB_ALLOWED_NETWORKS", "127.0.0.1, intranet")
    with pytest.raises(ImproperlyConfigured, match="MEMORYHUB_ALLOWED_NETWORKS"):
        Environment().networks("ALLOWED_NETWORKS")


def test_a_private_address_is_refused_however_it_is_spelt(org, receiver, mailbox):
    for host in ("127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        refused = org.admin.call("POST", "webhooks", {"url": f"http://{host}:{receiver.port}/"})
        assert refused.json()["code"] == "private_address"
    refused = org.admin.call("POST", "channels", {"name": "Mail", "url": mailbox.url()})
    assert refused.json()["code"] == "private_address"


def test_a_name_is_judged_by_the_address_that_is_connected_to(org, receiver, mailbox):
    url = f"http://hooks.example.test:{receiver.port}/"
    assert try_once(org, url) == "private_address"
    new = {"name": "Mail", "url": mailbox.url("mail.example.test")}
    channel = org.admin.ok("POST", "channels", new)
    org.admin.ok("POST", f"channels/{channel['id']}/test")
    notify_organization(org.id)
    assert org.admin.listed("channels")[0]["failure"] == "private_address"
    assert (receiver.received, mailbox.connections) == ([], 0)

    with loopback_allowed():
        assert try_once(org, url) is None


def test_a_redirect_is_not_followed(org, receiver, allowed):
    receiver.status = 307
    assert try_once(org, receiver.url) == "redirect"
    assert len(receiver.received) == 1


def test_a_receiver_that_trickles_is_hung_up_on(org, allowed, monkeypatch):
    class Trickle(StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
                while self.wfile.write(b"z"):
                    sleep(0.01)

    monkeypatch.setattr(guard, "SECONDS", 0.2)
    with serving(TCPServer(("127.0.0.1", 0), Trickle)) as server:
        assert try_once(org, f"http://127.0.0.1:{server.port}/") == "timeout"
