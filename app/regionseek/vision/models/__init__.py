"""Pretrained networks: fetching, building and running them."""
