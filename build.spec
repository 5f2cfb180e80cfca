# One folder with two programs: `rumbo` for the command line, and `rumbo-window`, which opens no console.
# Build it with `pyinstaller --noconfirm build.spec`; the result is dist/Rumbo.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

ROOT = Path(SPECPATH)
sys.path.insert(0, str(ROOT))

# Verbs, pages and methods are imported by name when first used, which PyInstaller cannot see.
own_modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("engine", "gui")
    for path in (ROOT / package).rglob("*.py")
    if path.name != "__main__.py"
]
data_files = [
    (str(path), str(path.parent.relative_to(ROOT)))
    for package in ("resources", "models")
    for path in (ROOT / package).rglob("*")
    if path.is_file() and path.suffix not in (".py", ".pyc")
]

analysis = Analysis(
    [str(ROOT / "gui" / "__main__.py")],
    pathex=[str(ROOT)],
    binaries=[*collect_dynamic_libs("lightgbm"), *collect_dynamic_libs("xgboost")],
    datas=[*data_files, *collect_data_files("xgboost"), *collect_data_files("imblearn")],
    hiddenimports=[*own_modules, "_cffi_backend"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    excludes=[
        *("tkinter", "pytest", "hypothesis", "mypy", "IPython", "torch"),
        *("shap", "flaml", "catboost", "numba", "llvmlite", "umap"),
    ],
)
code = PYZ(analysis.pure)
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console)
    for name, console in (("rumbo", True), ("rumbo-window", False))
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="Rumbo")
