"""The truth: SQL rows and blobs."""
