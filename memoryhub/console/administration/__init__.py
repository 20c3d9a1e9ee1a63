"""The screens on which admins run their organization."""
