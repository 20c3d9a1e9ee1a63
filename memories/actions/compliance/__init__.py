"""Erasure, legal holds, access requests, receipts and the sealed audit log."""
