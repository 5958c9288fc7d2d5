"""Prints what Home Assistant would fetch at its first start, since the test gives it no network."""

import json
from pathlib import Path

import homeassistant
from homeassistant import bootstrap
from homeassistant.const import BASE_PLATFORMS

COMPONENTS = Path(homeassistant.__file__).parent / "components"

waiting = [*bootstrap.CORE_INTEGRATIONS, *bootstrap.DEFAULT_INTEGRATIONS, *BASE_PLATFORMS]
seen = set()
requirements = set()
while waiting:
    name = waiting.pop()
    if name in seen:
        continue
    seen.add(name)
    manifest = json.loads((COMPONENTS / name / "manifest.json").read_text())
    requirements.update(manifest.get("requirements", []))
    waiting += manifest.get("dependencies", []) + manifest.get("after_dependencies", [])

print("\n".join(sorted(requirements)))
