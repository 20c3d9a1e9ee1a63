"""What several hosts share, on loopback: PgBouncer, and SeaweedFS for S3-compatible storage."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import boto3
import pytest
from django.conf import settings

from tests.support.processes import free_port, wait_for

KEYS = {"accessKey": "tests", "secretKey": "not a secret"}
# Each transaction gets the next session, wiped, so that whatever relies on one fails every time.
PGBOUNCER = """
[databases]
* = host={sockets}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
server_reset_query_always = 1
"""


def program(name):
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    assert not os.environ.get("CI"), f"CI must have {name}"
    return pytest.skip(f"{name} is not installed")


@contextmanager
def listening(port, command, folder, **options):
    log = Path(folder, "log")
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **options)

    def answers():
        assert process.poll() is None, log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_for(answers)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def pgbouncer():
    """Gives each role's URL, but for the database's name."""
    port, roles = free_port(), settings.DATABASES
    sockets = Path(roles["default"]["HOST"])
    with TemporaryDirectory() as folder:
        Path(folder, "pgbouncer.ini").write_text(PGBOUNCER.format(sockets=sockets, port=port))
        users = "".join(f'"{role["USER"]}" "{role["PASSWORD"]}"\n' for role in roles.values())
        Path(folder, "users.txt").write_text(users)
        # It will not run as root, and only PostgreSQL's own user can reach the socket.
        shutil.chown(folder, user := sockets.stat().st_uid)
        with listening(port, [program("pgbouncer"), "pgbouncer.ini"], folder, user=user):
            yield {
                alias: f"postgresql://{role['USER']}:{role['PASSWORD']}@127.0.0.1:{port}/"
                for alias, role in roles.items()
            }


class S3:
    def __init__(self, port):
        self.endpoint = f"http://127.0.0.1:{port}"
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=KEYS["accessKey"],
            aws_secret_access_key=KEYS["secretKey"],
        )
        self.client.create_bucket(Bucket="memoryhub")

    def new_place(self):
        """The settings of an installation that keeps its files here."""
        return {
            "STORAGE": f"s3://memoryhub/{uuid4().hex}",
            "S3_ENDPOINT": self.endpoint,
            "S3_ACCESS_KEY": KEYS["accessKey"],
            "S3_SECRET_KEY": KEYS["secretKey"],
        }

    def objects(self, place):
        """All that is kept there, read past memoryhub's own storage classes."""
        prefix = place["STORAGE"].removeprefix("s3://memoryhub/") + "/"
        listed = self.client.list_objects_v2(Bucket="memoryhub", Prefix=prefix).get("Contents", [])
        return {
            key.removeprefix(prefix): self.client.get_object(Bucket="memoryhub", Key=key)[
                "Body"
            ].read()
            for key in (each["Key"] for each in listed)
        }


@contextmanager
def seaweedfs(folder):
    identity = {"name": "tests", "credentials": [KEYS], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    with ExitStack() as held:  # all at once, so that no two are the same
        ports = {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }
    command = [
        *(program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256"),
        *("-volume.max=100", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    # A first bucket would get seven volumes, and writes would wait a quarter minute for them.
    environment = {"HOME": str(folder), "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
    try:
        with listening(ports["s3.port"], command, folder, env=environment):
            yield S3(ports["s3.port"])
    finally:
        for part in parts:
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(True)
