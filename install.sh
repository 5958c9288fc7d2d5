#!/usr/bin/env bash
# Builds clawbrief and installs it for OpenClaw.  Usage: bash install.sh [--hooks-only] [--dry-run] [--json]
set -e
here=$(dirname "$0")

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
  echo 'clawbrief needs Node 20 or later. Get it from https://nodejs.org, then run this again.' >&2
  exit 1
fi

# This says how to get Rust if cargo is missing.
node "$here/scripts/build.js"
exec node "$here/bin/clawbrief.js" install "$@"
