"""Writing a file whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.messages import RumboError


@contextmanager
def explained_writes(path: Path) -> Iterator[None]:
    """Turns the system's errors while writing `path` into messages for the user."""
    try:
        yield
    except OSError as error:
        codes: dict[int | None, str] = {
            errno.ENOSPC: "disk_full",
            errno.ENOENT: "folder_missing",
            errno.EACCES: "write_denied",
            errno.EROFS: "write_denied",
        }
        raise RumboError(codes.get(error.errno, "write_failed"), path=str(path), cause=error.strerror) from error


def write_whole(path: Path, content: bytes) -> None:
    """A failure leaves any earlier file at `path` as it was. Only the user's own account can read the new one."""
    with explained_writes(path):
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".rumbo-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
