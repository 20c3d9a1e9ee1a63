#!/bin/sh
# One turn of a conversation over plain HTTP. Needs MEMORYHUB_API_KEY.
set -eu

post() {
  curl --silent --show-error --fail-with-body --max-time 10 \
    "${MEMORYHUB_URL:-http://127.0.0.1:8000}/api/v1/$1" \
    -H "Authorization: Bearer $MEMORYHUB_API_KEY" -H 'Content-Type: application/json' -d "$2"
  echo
}

# Before the reply. Put the answer's `context` in the system prompt.
post context '{"owner_id": "alice", "session_id": "chat-7", "query": "Which food should I avoid?"}'

# After the reply. memoryhub decides what is worth keeping.
post messages '{"owner_id": "alice", "session_id": "chat-7", "messages": [
  {"role": "user", "id": "m1", "content": "I am allergic to peanuts. Which food should I avoid?"},
  {"role": "assistant", "id": "m2", "content": "Satay, for a start."}]}'
