"""What webhooks and notifications share: they call addresses that an admin typed in."""
