"""What all screens share: the page frame, labels, and redaction."""
