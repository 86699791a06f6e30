"""Whether, and where, one picture shows a part of another."""
