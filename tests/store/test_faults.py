import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_200_kills_lose_nothing_confirmed_and_leave_no_half_batch_or_readable_name(tmp_path):
    command = [sys.executable, Path(__file__).with_name("killer.py"), tmp_path, "200"]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(": 40") == 5
