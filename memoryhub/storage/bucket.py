"""Files in S3-compatible storage. Only this module needs the `s3` extra."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from memories.errors import StorageDown

#: An erasure holds its locks while it waits, so this gives up far sooner than boto3 would.
PATIENCE = Config(
    connect_timeout=3, read_timeout=15, retries={"mode": "standard", "total_max_attempts": 2}
)
BLOCK = 2**20


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        super().__init__(client_config=PATIENCE, **options)

    def __str__(self) -> str:
        return f"s3://{self.bucket_name}/{self.location}"

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._reporting(name):
            return super().listdir(name)

    def exists(self, name: str) -> bool:
        with self._reporting(name):
            return super().exists(name)

    def delete(self, name: str) -> None:
        with self._reporting(name):
            self._object(name).delete()

    def _open(self, name: str, mode: str = "rb") -> File:
        """Fetches it all now, so that reading cannot fail later, outside `_reporting`."""
        copy = SpooledTemporaryFile(8 * BLOCK)  # noqa: SIM115
        with self._reporting(name), closing(self._object(name).get()["Body"]) as body:
            for block in body.iter_chunks(BLOCK):
                copy.write(block)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File) -> str:
        """Uploads in one request: an erasure could not find an unfinished multipart upload."""
        content.seek(0)
        with self._reporting(name):
            self._object(name).put(Body=content.file, IfNoneMatch="*")
        return name

    def _object(self, name: str) -> Any:
        return self.connection.Object(self.bucket_name, self._normalize_name(name))

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code = error.response["Error"].get("Code")
            if code == "NoSuchKey":
                raise FileNotFoundError(name) from None
            if code == "PreconditionFailed":
                raise FileExistsError(name) from None
            raise StorageDown(self, code) from error
        except BotoCoreError as error:
            raise StorageDown(self, type(error).__name__) from error
