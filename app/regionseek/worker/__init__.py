"""The process that describes queued pictures and keeps collections fitted."""
