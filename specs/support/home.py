"""Where the hub keeps its state, and the demo its sites."""

import os
from pathlib import Path

from platformdirs import user_data_path


def fed_home() -> Path:
    """$FED_HOME, or the platform's folder for a user's data. It may not exist yet."""
    chosen = os.environ.get("FED_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("fed", appauthor=False)


def demo_folder() -> Path:
    return fed_home() / "demo"
