"""What a reviewer's or an owner's decision does to a write that waits."""
