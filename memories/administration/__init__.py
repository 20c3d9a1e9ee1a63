"""What admins may ask for, and what they read back."""
