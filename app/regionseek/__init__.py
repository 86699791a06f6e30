"""Image search by bags of regions."""
