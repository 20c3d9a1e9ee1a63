"""Organizations, namespaces, members and keys, and how each of them signs in."""
