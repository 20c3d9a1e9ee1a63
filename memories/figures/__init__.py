"""What the logs add up to, day by day."""
