"""Measuring a profile on labelled pictures, with the service's own engine and none of its storage."""
