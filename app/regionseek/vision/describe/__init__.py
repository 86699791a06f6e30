"""Ways to describe a part of a picture."""
