"""Where the workspace lives. Local application data, because SQLite corrupts in synced and network folders."""

import os
from pathlib import Path

from platformdirs import user_data_path

DATABASE = "rumbo.db"
KEYS = "keys.json"


def data_folder() -> Path:
    return Path(os.environ.get("RUMBO_HOME") or user_data_path("Rumbo", appauthor=False, roaming=False))


def workspace_folder() -> Path:
    return data_folder() / "workspace"
