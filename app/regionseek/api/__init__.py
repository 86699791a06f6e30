"""The HTTP interface. Endpoints translate; services decide."""
