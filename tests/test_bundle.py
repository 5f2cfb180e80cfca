import importlib
from pathlib import Path

import msgspec
import pytest

pytest.importorskip("PyInstaller")


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / ".ci" / "bundle")
    return importlib.import_module


def test_a_bundled_file_brings_the_licence_of_its_package(script, tmp_path):
    keg = tmp_path / "Cellar" / "libomp" / "20.1"
    keg.mkdir(parents=True)
    (keg / "LICENSE.TXT").write_text("OpenMP's own terms")
    entries = [("msgspec", msgspec.__file__, "PYMODULE"), ("libomp", str(keg / "lib" / "libomp.dylib"), "BINARY")]
    text = script("licences").write(tmp_path, entries).read_text(encoding="utf-8")
    assert f"msgspec {msgspec.__version__}" in text
    assert all(words in text for words in ("Jim Crist-Harif", "OpenMP's own terms", "Open Font License (OFL)"))
    assert "scikit-learn" not in text


@pytest.mark.parametrize(
    ("name", "refusal"),
    [("libreadline.so.8", "Not to be"), ("Qt6VirtualKeyboard.dll", "Not to be"), ("libstray.so", "No licence")],
)
def test_a_library_that_is_gpl_or_of_unknown_origin_stops_the_build(script, tmp_path, name, refusal):
    with pytest.raises(SystemExit, match=f"{refusal}.*{name}"):
        script("licences").write(tmp_path / "work", [(name, str(tmp_path / name), "BINARY")])


def test_only_the_locales_of_rumbos_languages_are_kept(script):
    names = [f"babel/locale-data/{locale}.dat" for locale in ("root", "es", "es_419", "pt_BR", "et", "fr_CA")]
    assert [entry[0] for entry in script("contents").used([(name, name, "DATA") for name in names])] == names[:4]


def test_the_remover_names_each_file_and_removes_no_folder_that_holds_others(script, tmp_path):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b" / "$c.dll").touch()
    removing = script("installer").file_macros(tmp_path).partition("RemoveFiles\n")[2].splitlines()
    assert removing == [r'Delete "$INSTDIR\a b\$$c.dll"', r'RMDir "$INSTDIR\a b"', 'RMDir "$INSTDIR"', "!macroend"]
