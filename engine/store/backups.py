"""Backups: the encrypted workspace and its locked keys in one file, thinned as they age."""

import datetime
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from engine.files import explained_writes, write_whole
from engine.messages import RumboError
from engine.store.place import DATABASE, KEYS
from engine.store.workspace import Workspace

ENDING = ".rumbo-backup"
STAMP = "%Y-%m-%d %H.%M.%S"
# The newest of each period is kept, for so many periods that have one.
KEPT = {STAMP: 5, "%Y-%m-%d": 7, "%G-%V": 5, "%Y-%m": 12}


def local_folder(workspace_folder: Path) -> Path:
    return workspace_folder.with_name("backups")


def listed(folder: Path, school: str) -> dict[datetime.datetime, Path]:
    """`school` is the workspace's tag, so that schools who share a USB stick never thin each other's backups."""
    found = {}
    for path in folder.glob(f"Rumbo {school} *{ENDING}"):
        try:
            found[datetime.datetime.strptime(path.stem.split(" ", 2)[2], STAMP)] = path
        except ValueError:
            continue  # renamed by someone who means to keep it
    return found


def worth_keeping(times: Iterable[datetime.datetime]) -> set[datetime.datetime]:
    oldest_first = sorted(times)
    newest_of_each = (
        [*{f"{time:{period}}": time for time in oldest_first}.values()][-count:] for period, count in KEPT.items()
    )
    return set().union(*newest_of_each)


def packed(workspace: Workspace) -> bytes:
    with explained_writes(workspace.folder.parent), tempfile.TemporaryDirectory(dir=workspace.folder.parent) as scratch:
        workspace.copy_to(Path(scratch))
        with zipfile.ZipFile(Path(scratch, "packed"), "w") as archive:
            for name in (KEYS, DATABASE):
                archive.write(Path(scratch, name), name)
        return Path(scratch, "packed").read_bytes()


def keep(content: bytes, folder: Path, school: str, alone: bool = False) -> None:
    """Older backups go only after the new one is safely there. With `alone`, all of them go."""
    made = datetime.datetime.now().replace(microsecond=0)
    write_whole(folder / f"Rumbo {school} {made:{STAMP}}{ENDING}", content)
    found = listed(folder, school)
    with explained_writes(folder):
        for time in found.keys() - {made} - (set() if alone else worth_keeping(found)):
            found[time].unlink()


def restore(backup: Path, folder: Path, unlock: Callable[[Path], Workspace]) -> None:
    """`unlock` opens the unpacked copy. A workspace already in `folder` is moved aside, never deleted."""
    with explained_writes(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(mode=0o700)
            try:
                _unpack(backup, draft)
                unlock(draft).check_whole()
            except RumboError as error:
                if error.message.code != "workspace_damaged":
                    raise
                raise RumboError("backup_damaged", file=backup.name) from error
            if folder.exists():
                folder.rename(folder.with_name(f"{folder.name} before {datetime.datetime.now():{STAMP}}"))
            draft.rename(folder)


def _unpack(backup: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            for name in (KEYS, DATABASE):
                if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                    raise KeyError(name)
                archive.extract(name, folder)
    except (zipfile.BadZipFile, KeyError, EOFError, FileNotFoundError) as error:
        raise RumboError("backup_damaged", file=backup.name) from error
