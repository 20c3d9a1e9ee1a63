"""Turns downloaded checkpoints into ONNX graphs, so that running them needs no torch."""
