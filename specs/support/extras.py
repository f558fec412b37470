"""What is said when a command needs a part of fed that is installed only on request."""

import json
import shlex
from importlib.metadata import distribution

from specs.errors import InvalidInput


def missing_extra(what: str, extra: str, otherwise: str = "") -> InvalidInput:
    """The error to raise. It says to install from where fed came from, since an index may have another `fed`."""
    origin = json.loads(distribution("fed").read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        mend = f"In fed's folder, run: uv sync --inexact --extra {extra}"
    else:
        vcs = origin.get("vcs_info")
        url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin.get("url")
        mend = f"Run: pip install {shlex.quote(f'fed[{extra}]' + (f' @ {url}' if url else ''))}"
    return InvalidInput(f"{what} needs the extra fed[{extra}], which is not installed.", f"{mend}\n{otherwise}".strip())
