"""Ways to cut a picture into segments."""
