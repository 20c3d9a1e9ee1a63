#!/bin/sh
# In a scratch repository: a commit, and why its file is as it is. Needs MEMORYHUB_API_KEY.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git init --quiet

memoryhub git install --owner shop

mkdir billing
echo 'RETRIES = 3' > billing/charge.py
git add billing
git -c user.name=Ann -c user.email=ann@example.com commit --quiet \
  -m 'Retry a failed charge three times' -m 'The gateway drops calls during its nightly restart.'

# The hook works in the background, and logs what came of it.
until [ -s .git/memoryhub.log ]; do sleep 0.1; done
cat .git/memoryhub.log

memoryhub git recall 'why are charges retried?' --path billing
