"""python -m tests.fuzzing tables|values [libFuzzer's options and folders]"""

import importlib
import sys

import atheris

with atheris.instrument_imports(include=["engine.importing"]):
    harness = importlib.import_module(f"tests.fuzzing.{sys.argv[1]}")

# Atheris itself grows by about two gigabytes in ten minutes.
limits = ["-max_len=600", "-len_control=0", "-timeout=10", "-rss_limit_mb=4096", "-print_final_stats=1"]
atheris.Setup([sys.argv[0], *limits, *sys.argv[2:]], harness.run)
atheris.Fuzz()
