"""What a steward's tests share: editing a site's settings, and reading its audit log."""

import json
import tomllib

import tomlkit

from site_agent.steward.audit import AUDIT_FILE


def configure(folder, **sections):
    """Each section takes the place of the one in site.toml."""
    path = folder / "site.toml"
    (folder / "edited").write_text(tomlkit.dumps(tomllib.loads(path.read_text()) | sections))
    (folder / "edited").replace(path)


def entries(folder, study_id):
    lines = (folder / AUDIT_FILE).read_text().split("\n")[:-1]
    return [entry for entry in map(json.loads, lines) if entry.get("study_id") == study_id]


def events(folder, study_id):
    return [entry["event"] for entry in entries(folder, study_id)]
