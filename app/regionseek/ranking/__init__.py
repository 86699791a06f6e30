"""Normalising, fusing and re-ranking. Arrays only."""
