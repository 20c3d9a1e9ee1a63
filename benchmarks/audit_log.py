"""Sealing and verifying a long audit log, and checking its export."""

from tempfile import TemporaryFile

from audit import sealed_export, signing
from audit.actors import Actor
from benchmarks.growth import watched
from memories.actions.compliance import seals


def measure(organization_id: int) -> dict[str, dict[str, float]]:
    """Each step's seconds, and how far it made this process grow."""
    operator = Actor.operator(organization_id)
    steps: dict[str, dict[str, float]] = {}
    with watched() as steps["seal"]:
        seals.seal(operator)
    with watched() as steps["verify"]:
        found = seals.verify_log(operator)
    with TemporaryFile() as file:
        with watched() as steps["export"]:
            file.writelines(seals.export_sealed(operator))
        file.seek(0)
        with watched() as steps["check the export"]:
            checked = sealed_export.check(file, signing.public_key())
    assert found.intact and checked.found.intact
    return {step: {"entries": found.entries, **figures} for step, figures in steps.items()}
