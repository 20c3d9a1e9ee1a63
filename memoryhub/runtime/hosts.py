"""What processes on several hosts must have in common."""

from memories.errors import SetupError
from memoryhub.runtime.configuration import PREFIX, Environment
from memoryhub.storage.places import PLACES

SHARED = ("DATABASE_URL", "SECRET_KEY", "HASH_KEY", "SIGNING_KEY")


def require_shared_settings() -> None:
    """Left to itself each host would make its own, drop the others' tasks and split the ledger."""
    env = Environment()
    missing = [name for name in SHARED if not env.text(name)]
    if not (env.text("STORAGE") or all(env.text(name) for name, _folder in PLACES.values())):
        missing.append("STORAGE")
    if missing:
        raise SetupError(
            "With --only, every host must have the same database, secrets and storage: "
            f"set {', '.join(PREFIX + name for name in missing)}."
        )
