"""From conversations to candidates for the gate. Nothing here writes."""
