"""Compiled libraries on disk. A file is absent or complete, so any number of processes may share the folder."""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import stat
import tempfile
from pathlib import Path

from ._runtime import setting

MOST_LIBRARIES = 1000
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def _is_private(path: Path) -> bool:
    """What is in it is code that will run, so nobody else may be able to write there."""
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


@functools.lru_cache(maxsize=None)
def _temporary_root() -> Path:
    folder, owner = tempfile.mkdtemp(prefix="einkorn-"), os.getpid()
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return Path(folder)


def _usual_root() -> Path:
    shared = os.environ.get("XDG_CACHE_HOME", "")
    default = (Path(shared) if os.path.isabs(shared) else Path.home() / ".cache") / "einkorn"
    return Path(setting("cache-dir") or default).absolute()


def folder_for(key: str, files: dict[str, bytes]) -> Path:
    """A folder that holds these files. Where there is no cache to write to, it lasts as long as the process."""
    if setting("cache-dir") != "off":
        with contextlib.suppress(OSError, RuntimeError):  # the second if there is no home folder
            root = _usual_root()
            root.mkdir(0o700, parents=True, exist_ok=True)
            return _fill(root / "python", key, files)
    return _fill(_temporary_root(), key, files)


def _fill(root: Path, key: str, files: dict[str, bytes]) -> Path:
    for folder in root, root / key:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not _is_private(folder):
            raise PermissionError(f"{folder} can be written by others.")
    for name, contents in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != contents:
            write(folder / name, contents)
    os.utime(folder)  # which also fails where nothing could be stored
    return folder


def write(path: Path, contents: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
    try:
        with open(descriptor, "wb") as file:
            file.write(contents)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise


def holds(library: Path) -> bool:
    """Whether the library is there and sound. The loader would crash on one that is cut short."""
    try:
        contents = library.read_bytes()
    except OSError:
        return False
    return hashlib.sha256(contents[:-_CHECKSUM_SIZE]).digest() == contents[-_CHECKSUM_SIZE:]


def store(library: Path, contents: bytes) -> None:
    """The loader ignores the checksum at the end. The folders that were used longest ago make way."""
    write(library, contents + hashlib.sha256(contents).digest())
    with contextlib.suppress(OSError):  # another process may be evicting too
        libraries = list(library.parent.parent.glob("*/*.so"))
        if len(libraries) <= MOST_LIBRARIES:
            return
        libraries.sort(key=lambda each: (each.parent.stat().st_mtime_ns, each.stat().st_mtime_ns))
        for old in libraries[: len(libraries) - MOST_LIBRARIES * 7 // 8]:
            old.unlink()
            if not any(old.parent.glob("*.so")):
                shutil.rmtree(old.parent)
