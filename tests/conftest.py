import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def rumbo(capsys):
    """Runs the command line, and gives its exit code, output and standard error."""
    from gui.main import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    """No test touches the real workspace, or waits for a full-strength passphrase check."""
    monkeypatch.setenv("RUMBO_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("RUMBO_LANGUAGE", raising=False)
    monkeypatch.setattr("engine.store.keys.MEMORY", 2**16)
