"""Builds what a school receives, for the system that it runs on: `python .ci/bundle/make.py`."""

import platform
import subprocess
import sys
import tarfile
from pathlib import Path

from installer import make_installer

from engine import VERSION

ROOT = Path(__file__).resolve().parents[2]


def pack(folder: Path) -> Path:
    """One file, since a USB stick's file system keeps neither links nor the right to run a program."""
    if sys.platform == "win32":
        return make_installer(folder)
    if sys.platform == "darwin":
        out = folder.with_name(f"Rumbo-{VERSION}-macos-{platform.machine()}.zip")
        subprocess.run(["ditto", "-c", "-k", "--keepParent", folder.with_suffix(".app"), out], check=True)
        return out
    out = folder.with_name(f"Rumbo-{VERSION}-linux-{platform.machine()}.tar.gz")
    with tarfile.open(out, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name)
    return out


def main() -> None:
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "build.spec"], cwd=ROOT, check=True
    )
    folder = ROOT / "dist" / "Rumbo"
    unpacked, packed = sum(path.lstat().st_size for path in folder.rglob("*")), pack(folder)
    print(f"{packed}: {packed.stat().st_size / 1e6:.0f} MB, or {unpacked / 1e6:.0f} MB unpacked")


if __name__ == "__main__":
    main()
