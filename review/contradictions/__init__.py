"""Pairs of active memories that disagree: found by a schedule, settled by a reviewer."""
