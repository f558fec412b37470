"""With this folder on PYTHONPATH, each `analyses` package has one more module, as if it had been put there."""

from importlib import import_module
from pathlib import Path

for package in ("specs", "site_agent", "fedcli"):
    import_module(f"{package}.analyses").__path__.append(str(Path(__file__).with_name(f"in_{package}")))
