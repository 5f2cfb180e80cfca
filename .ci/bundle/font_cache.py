"""Runs as the bundle starts. PyInstaller's own hook would have matplotlib list the computer's fonts anew every time."""

import os

from platformdirs import user_cache_dir

os.environ["MPLCONFIGDIR"] = user_cache_dir("Rumbo", appauthor=False)
