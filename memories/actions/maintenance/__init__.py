"""What the workers do by the clock: ageing, purging and re-embedding."""
