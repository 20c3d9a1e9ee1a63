"""Keeps old checkpoints verifiable after the signing key is rotated.

A key may be retired because it has leaked, so its signature alone proves nothing afterwards. The
new key therefore signs a "handover": the hashes of the checkpoints that were genuine at the time of
the rotation. Handover files are stored with the checkpoints.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from django.core.files.base import ContentFile

from audit import chain, checkpoint_files, signing
from audit.numbered_files import NumberedFiles

KIND = "key handover"
ROOT = "handovers"
#: Where the retired public keys are listed. Each organization's hashes are under its id.
_KEYS = "keys"


def retired_keys(key: str) -> set[str]:
    """The public keys that came before this one."""
    return _listed(_KEYS, key)


def vouched_for(organization: int, key: str) -> set[str]:
    """The `fingerprint` of each checkpoint that this key took over."""
    return _listed(str(organization), key)


def fingerprint(checkpoint: bytes) -> str:
    return sha256(checkpoint).hexdigest()


def take_over(old_key: str) -> None:
    """Signs a handover, with the current key, of the checkpoints genuine under `old_key`.

    A forged checkpoint is left out, so it still fails verification afterwards.
    """
    for organization in checkpoint_files.organizations():
        inherited, genuine = vouched_for(organization, old_key), set()
        for number in checkpoint_files.numbers(organization):
            text = checkpoint_files.read(organization, number) or b""
            if fingerprint(text) in inherited or chain.read_signed(text, chain.KIND, old_key):
                genuine.add(fingerprint(text))
        _extend(str(organization), genuine)
    _extend(_KEYS, {old_key, *retired_keys(old_key)} - {signing.public_key()})


def files() -> Iterator[tuple[str, bytes]]:
    """Every handover's name and text, whichever key signed it."""
    for subject in checkpoint_files.storage().listdir(ROOT)[0]:
        yield from _files(subject)


def put(name: str, text: bytes) -> None:
    with suppress(FileExistsError):  # the same name holds the same text
        checkpoint_files.storage().save(name, ContentFile(text))


def _listed(subject: str, key: str) -> set[str]:
    signed = (chain.read_signed(text, KIND, key) for _name, text in _files(subject))
    return {each for body in signed if body and body["of"] == subject for each in body["listed"]}


def _extend(subject: str, values: Iterable[str]) -> None:
    if new := sorted(set(values) - _listed(subject, signing.public_key())):
        text = signing.canonical(signing.signed({"kind": KIND, "of": subject, "listed": new}))
        folder = _folder(subject)
        put(folder.name(folder.last_number() + 1, fingerprint(text)[:16]), text)


def _files(subject: str) -> Iterator[tuple[str, bytes]]:
    for _number, name in _folder(subject):
        with checkpoint_files.storage().open(name) as file:
            yield name, file.read()


def _folder(subject: str) -> NumberedFiles:
    return NumberedFiles(checkpoint_files.storage(), f"{ROOT}/{subject}")
