"""The parts of Qt that the window uses, and the system's libraries that they load."""

import sys
from pathlib import Path

from contents import Entry
from PyInstaller.depend.bindepend import get_imports, resolve_library_path
from PyInstaller.utils.hooks.qt import pyside6_library_info as qt

# Each other plug-in would bring its own libraries: GTK, QML, OpenGL drivers, or the GPL-only virtual keyboard.
PLUGINS = {
    *("qwindows", "qcocoa", "qxcb", "qwayland", "qoffscreen", "qsvg", "qsvgicon", "qjpeg", "qgif", "qwebp"),
    *("qxdgdesktopportal", "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("xdg-shell", "adwaita", "bradient"),
}
# PyInstaller leaves these to the system for the sake of graphics drivers, which Rumbo never loads.
GRAPHICS = ("libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1")
PRINTING = "printsupport/libcupsprintersupport.so"


def limit_plugins() -> None:
    """Before the analysis, so that what only the other plug-ins need is never collected."""
    collect = qt.collect_plugins
    qt.collect_plugins = lambda kind: [
        (source, folder) for source, folder in collect(kind) if Path(source).stem.removeprefix("lib") in PLUGINS
    ]


def desktop_libraries() -> list[Entry]:
    """Added after the analysis, so that printing uses the computer's own CUPS."""
    if sys.platform != "linux":
        return []
    plugins = Path(qt.location["PluginsPath"])
    needed = dict(get_imports(str(plugins / "platforms" / "libqxcb.so")))
    graphics = {name: resolve_library_path(name) for name in GRAPHICS}
    # Without libxcb-cursor0 and its kin the build would pass, and the window would not open at a school.
    if missing := [name for name, source in (needed | graphics).items() if not source]:
        raise SystemExit(f"Install the system's packages for {', '.join(missing)}; see .ci/system-packages.")
    printing = (f"{qt.qt_rel_dir}/plugins/{PRINTING}", str(plugins / PRINTING), "BINARY")
    return [printing, *((name, source, "BINARY") for name, source in graphics.items())]
