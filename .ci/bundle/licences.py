"""Traces each bundled file to the package that it came from, and gathers those packages' licences in one file."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from contents import Entry

import resources
from engine import VERSION

Notices = dict[str, list[Path]]  # for each component, the files of its licence

TEXTS, FONTS, PYTHON = Path(__file__).with_name("licence_texts"), resources.FOLDER / "fonts", Path(sys.base_prefix)
IS_LICENCE = re.compile(
    r"(^|/)(licenses/.*|(licen[cs]e|copying|notice|third_party_notices)[^/]*)(?<!\.py)(?<!\.pyc)$", re.I
)
# For wheels that name their licence and leave out its text.
STANDARD = {
    "Apache": [FONTS / "Apache-2.0.txt"],
    "LGPL-3.0": [TEXTS / "Qt.txt", TEXTS / "LGPL-3.0.txt", TEXTS / "GPL-3.0.txt"],
}
# These would put the whole bundle under the GPL or its like. Of Qt, only modules known to be LGPL may pass.
COPYLEFT = re.compile(
    r"(lib)?(readline|gdbm|db-\d|Qt6(?!(Core|Gui|Widgets|DBus|Network|OpenGL|Svg|Pdf|PdfWidgets|PrintSupport|XcbQpa"
    r"|WaylandClient)\.))"
)
MICROSOFT = re.compile(r"(api-ms-win|ucrtbase|vcruntime|msvcp|vcomp|concrt).*\.dll", re.I)
MICROSOFT_NOTICE = (
    "Microsoft's C and C++ runtime libraries are distributed under Microsoft's terms for redistributable code."
)


def write(folder: Path, entries: list[Entry]) -> Path:
    """Stops the build at a file whose licence is unknown, or would restrict copying."""
    sources = {Path(source).resolve() for _name, source, kind in entries if kind != "SYMLINK" and source != "-"}
    if barred := sorted(path.name for path in sources if COPYLEFT.match(path.name) and path.suffix != ".py"):
        raise SystemExit(f"Not to be bundled, for their licences: {', '.join(barred)}")
    notices = {
        "Fonts": [FONTS / "LICENSES.md", FONTS / "OFL.txt", FONTS / "Apache-2.0.txt"],
        "Lucide icons": [resources.FOLDER / "icons" / "LICENSE.txt"],
        f"Python {platform.python_version()}": [
            *PYTHON.glob("LICENSE*"),
            *Path(sysconfig.get_path("stdlib")).glob("LICENSE*"),
        ],
    }
    for find in (_of_wheels, _of_conda, _of_homebrew, _of_debian):
        notices |= find(sources)
    known = (resources.FOLDER.parent.resolve(), PYTHON.resolve(), folder.resolve())
    unknown = [
        str(path) for path in sources if not (any(map(path.is_relative_to, known)) or MICROSOFT.match(path.name))
    ]
    if unknown := unknown + [name for name, texts in notices.items() if not texts]:
        raise SystemExit(f"No licence was found for: {', '.join(sorted(unknown))}")
    path = folder / "THIRD-PARTY-LICENCES.txt"
    path.write_text("\n".join(_lines(notices)), encoding="utf-8")
    return path


def _claim(sources: set[Path], files: Iterable[Path]) -> bool:
    """Takes a package's files out of `sources`, and says whether any was there."""
    count = len(sources)
    sources -= set(files)
    return len(sources) < count


def _of_wheels(sources: set[Path]) -> Notices:
    notices = {}
    for wheel in distributions(path=sorted({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})):
        site, files = Path(str(wheel.locate_file(""))).resolve(), [file.as_posix() for file in wheel.files or []]
        # PyInstaller's starter and hooks are inside the two programs.
        if _claim(sources, (site / file for file in files)) or wheel.name.lower().startswith("pyinstaller"):
            texts = [site / file for file in files if IS_LICENCE.search(file)]
            notices[f"{wheel.name} {wheel.version}"] = texts + _standard_texts(wheel)
    return notices


def _standard_texts(wheel: Distribution) -> list[Path]:
    named = wheel.metadata["License-Expression"] or wheel.metadata["License"] or ""
    return [text for start, texts in STANDARD.items() if named.startswith(start) for text in texts]


def _of_conda(sources: set[Path]) -> Notices:
    """Where the build's Python is conda's, its libraries are packages of their own."""
    notices = {}
    for record in PYTHON.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        bundled = _claim(sources, (PYTHON.resolve() / file for file in package["files"]))
        # Python has its entry already, and SQLite is in the public domain.
        if bundled and package["name"] not in ("python", "libsqlite"):
            texts = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            notices[f"{package['name']} {package['version']}"] = [text for text in texts if text.is_file()]
    return notices


def _of_homebrew(sources: set[Path]) -> Notices:
    """On macOS, OpenMP comes from Cellar/NAME/VERSION."""
    kegs = {keg for path in sources for keg in path.parents if keg.parent.parent.name == "Cellar"}
    _claim(sources, [path for path in sources if kegs.intersection(path.parents)])
    return {f"{keg.parent.name} {keg.name}": [*keg.glob("LICENSE*"), *keg.glob("COPYING*")] for keg in kegs}


def _of_debian(sources: set[Path]) -> Notices:
    notices: Notices = {}
    if not shutil.which("dpkg-query"):
        return notices
    for library in [path for path in sources if path.is_relative_to("/usr/lib")]:
        # A package may have put in /lib what is now found in /usr/lib.
        asked = ["dpkg-query", "--search", str(library), str(library).removeprefix("/usr")]
        if owner := subprocess.run(asked, capture_output=True, text=True).stdout.partition(":")[0]:
            sources.remove(library)
            terms = Path("/usr/share/doc", owner, "copyright")
            cited = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", terms.read_text(encoding="utf-8")))
            shown = ["dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\n", owner]
            source = subprocess.check_output(shown, text=True).splitlines()[0]
            notices[f"{owner} (source package {source})"] = [terms, *filter(Path.exists, map(Path, sorted(cited)))]
    return notices


def _lines(notices: Notices) -> list[str]:
    """A text that several components share is given once."""
    names = sorted(notices, key=str.lower)
    lines = [f"Rumbo {VERSION} includes the work of others, listed here and followed by their licences.", ""]
    lines += [f"  {name}" for name in names]
    if sys.platform == "win32":
        lines += ["", MICROSOFT_NOTICE]
    first_under: dict[str, str] = {}
    for name in names:
        lines += ["", "=" * 100, name, "=" * 100]
        for path in notices[name]:
            text = path.read_text(encoding="utf-8", errors="replace").strip()
            lines += ["", f"--- {path.name}", "", f"As under {first_under[text]}." if text in first_under else text]
            first_under.setdefault(text, name)
    return lines
