"""The steps of `regionseek ingest`: survey the paths, label the files, compare with the service, send."""
