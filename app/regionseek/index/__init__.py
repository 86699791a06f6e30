"""Signatures in, rankings out."""
