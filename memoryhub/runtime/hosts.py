"""What processes on several hosts must have in common."""

from memories.errors import SetupError
from memoryhub.runtime.configuration import PREFIX, Environment
from memoryhub.storage.places import PLACES

SHARED = ("DATABASE_URL", "SECRET_KEY", "HASH_KEY", "SIGNING_KEY")


def require_shared_settings() -> None:
    """Requires the settings that hosts must share. With the defaults, each host would generate its
    own secrets, reject the others' tasks and write a separate ledger."""
    env = Environment()
    missing = [name for name in SHARED if not env.text(name)]
    if not (env.text("STORAGE") or all(env.text(name) for name, _folder in PLACES.values())):
        missing.append("STORAGE")
    if missing:
        raise SetupError(
            "With --only, every host must have the same database, secrets and storage: "
            f"set {', '.join(PREFIX + name for name in missing)}."
        )
