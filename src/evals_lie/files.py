"""Read text however it was saved, and write it without risk of losing it."""

import codecs
import os
import shutil
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError

MAX_FILE_BYTES = 500_000_000
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_FILE_BYTES:
            with path.open("rb") as file:
                # A pipe has no size, so it shows its length only when read.
                data = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
            if len(data) <= MAX_FILE_BYTES:
                return data
    except OSError as error:
        raise EvalError(
            f"Cannot read {path}: {error.strerror}. Check the path."
        ) from None
    raise EvalError(f"{path} is over the limit of 500 MB. Split it into smaller files.")


def decode(data: bytes, path: Path) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays, so it can be written back."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b")):
        raise EvalError(
            f"{path} is a workbook, PDF or archive, not text. Save it as CSV UTF-8."
        )
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, encoding
    raise EvalError(
        f"{path} holds NUL bytes, or an unknown or mixed encoding. Save it as UTF-8."
    )


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data[:2]:
        return ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    # Reading a damaged UTF-8 file as cp1252 would garble all its other accents.
    if not data.isascii() and not data.decode("utf-8", "ignore").isascii():
        return ["utf-8"]
    return ["utf-8", "cp1252"]


def read_text(path: Path) -> str:
    text, _ = decode(read_bytes(path), path)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise EvalError(f"{path}: {error}. Check the quotes on that line.") from None


def write_atomic(path: Path, data: bytes | Iterable[bytes]) -> None:
    """After a crash the file is the old one or the new one, never half of each."""
    pieces = [data] if isinstance(data, bytes) else data
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # Never replace a device or a pipe.
            path.write_bytes(b"".join(pieces))
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EvalError(
            f"Cannot write {path}: {error.strerror}. "
            "Check the path, and close any program that has the file open."
        ) from None


def require_writable(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """Find a bad output path before any paid call. What is no path is passed over."""
    taken = {Path(p).resolve() for p in inputs if isinstance(p, str | os.PathLike)}
    for path in (Path(p) for p in outputs if isinstance(p, str | os.PathLike)):
        if path.resolve() in taken:
            raise EvalError(f"{path} is already in use by this run. Name another file.")
        taken.add(path.resolve())
        parent = next(folder for folder in path.absolute().parents if folder.exists())
        if path.is_dir() or not parent.is_dir() or not os.access(parent, os.W_OK):
            raise EvalError(f"Cannot write {path}. Name a file in a writable folder.")
