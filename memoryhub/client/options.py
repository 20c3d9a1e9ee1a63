"""What the commands that talk to a server have in common."""

from argparse import ArgumentParser, ArgumentTypeError

from memoryhub.client.connection import DEFAULT_URL
from memoryhub.client.fields import DEFAULT_NAMESPACE

KEY_NOTE = "The API key is read from MEMORYHUB_API_KEY."


def add_scope(parser: ArgumentParser, *, owner_required: bool) -> None:
    owner = "whom or what the memories are about"
    parser.add_argument("--owner", type=_name, required=owner_required, metavar="ID", help=owner)
    parser.add_argument(
        "--namespace", type=_name, help=f"where memories are written (default: {DEFAULT_NAMESPACE})"
    )
    parser.add_argument("--url", help=f"the server (default: MEMORYHUB_URL, or {DEFAULT_URL})")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("must not be blank")
    return text.strip()
