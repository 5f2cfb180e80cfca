"""Makes the Windows installer from a built folder, on any system with NSIS: `python installer.py dist/Rumbo`."""

import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

from branding import write_icon

from engine import VERSION


def file_macros(folder: Path) -> str:
    """Each file is named, and a folder is removed only once it is empty."""
    adding, removing = [], []
    for place in sorted([folder, *filter(Path.is_dir, folder.rglob("*"))], reverse=True):  # the innermost first
        target = "$INSTDIR" / PureWindowsPath(_escaped(place.relative_to(folder)))
        files = sorted(filter(Path.is_file, place.iterdir()))
        adding += [f'SetOutPath "{target}"', *(f'File "{file}"' for file in files)]
        removing += [*(f'Delete "{target / _escaped(file.name)}"' for file in files), f'RMDir "{target}"']
    return "\n".join(["!macro AddFiles", *adding, "!macroend", "!macro RemoveFiles", *removing, "!macroend", ""])


def _escaped(name: Path | str) -> str:
    return str(name).replace("$", "$$")


def make_installer(folder: Path) -> Path:
    folder = folder.resolve()
    out = folder.with_name(f"Rumbo-{VERSION}-windows-setup.exe")
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "files.nsh")
        files.write_text(file_macros(folder), encoding="utf-8")
        kilobytes = sum(path.stat().st_size for path in folder.rglob("*")) // 1024
        icon = write_icon(Path(scratch))
        values = {"VERSION": VERSION, "ICON": icon, "OUT": out, "FILES": files, "KILOBYTES": kilobytes}
        defines = [f"-D{name}={value}" for name, value in values.items()]
        script = Path(__file__).with_name("installer.nsi")
        subprocess.run(["makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, script], check=True)
    return out


if __name__ == "__main__":
    print(make_installer(Path(sys.argv[1])))
