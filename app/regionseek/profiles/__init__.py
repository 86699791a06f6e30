"""Profiles: which systems a collection uses, as TOML."""
