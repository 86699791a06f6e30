"""Encoders: what is fitted to a collection and turns regions into signatures."""
