"""The engine under every write: gather what is known, let the gate decide, apply the verdict."""
