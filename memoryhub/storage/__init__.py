"""Django storages for uploads, the erasure ledger and audit checkpoints. See docs/deployment.md.

Both backends promise more than Django asks. A file is whole and durable when `save` returns.
Saving under a name that is taken raises `FileExistsError`. A folder that does not exist lists as
empty. Any failure but a missing file is `StorageDown`.
"""
