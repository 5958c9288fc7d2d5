#!/usr/bin/env bash
# Tests the manual's recipe with a real Home Assistant, which it first installs in
# HOME_ASSISTANT_DIR. That takes about a gigabyte, so CI leaves it out. It uses the addon as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

VERSION=2026.12.4
export HOME_ASSISTANT_DIR=${HOME_ASSISTANT_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/clawbrief/home-assistant}
python=$HOME_ASSISTANT_DIR/bin/python
installed=$HOME_ASSISTANT_DIR/installed-$VERSION

if [ ! -e "$python" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "SKIPPED: the test with Home Assistant needs micromamba, to install its Python."
    exit 0
  fi
  micromamba create -q -y -p "$HOME_ASSISTANT_DIR" --override-channels -c conda-forge python=3.14 pip
fi

if [ ! -e "$installed" ]; then
  "$python" -m pip install -q "homeassistant==$VERSION"
  "$python" __test__/gateway/home-assistant/requirements.py >"$HOME_ASSISTANT_DIR/requirements.txt"
  constraints=("$HOME_ASSISTANT_DIR"/lib/python3.*/site-packages/homeassistant/package_constraints.txt)
  "$python" -m pip install -q -c "${constraints[0]}" -r "$HOME_ASSISTANT_DIR/requirements.txt"
  touch "$installed"
fi

exec node scripts/test.js gateway home-assistant/recipe
