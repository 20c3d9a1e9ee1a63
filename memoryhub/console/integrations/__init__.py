"""The screens for webhooks and for reviewers' reminders."""
