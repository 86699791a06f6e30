"""Looking after stored data: backup, restore, check and repair."""
