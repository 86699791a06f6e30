"""The use cases, and the only layer that joins vision, vocabularies, indexes, rankings and storage."""
