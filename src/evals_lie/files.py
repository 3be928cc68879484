"""Read text however it was saved, and write it without risk of losing it."""

import codecs
import os
import shutil
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError, log
from evals_lie.redaction import redact, redact_bytes

MAX_FILE_BYTES = 500_000_000
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"PAR1")


class Beside(str):
    """A saved eval's text. A file or module that it names lies beside that eval."""

    folder: Path

    def __new__(cls, text: object, file: Path = Path()) -> "Beside":
        made = super().__new__(cls, text)
        made.folder = file.parent
        return made


def folder_of(given: object) -> Path:
    return given.folder if isinstance(given, Beside) else Path()


def is_a_saved_run(file: object) -> bool:
    if not (isinstance(file, str | os.PathLike) and os.access(file, os.R_OK)):
        return False
    if not Path(file).is_file():  # A pipe can be read only once.
        return False
    with Path(file).open("rb") as opened:
        return b'"ids_are_row_numbers"' in opened.read(4000)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    limit = min(limit, MAX_FILE_BYTES)
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                # A pipe has no size, so it shows its length only when read.
                data = file.read() if path.is_file() else file.read(limit + 1)
            if len(data) <= limit:
                return data
    except OSError as error:
        raise EvalError(
            f"Cannot read {path}: {error.strerror}. Check the path."
        ) from None
    raise EvalError(
        f"{path} is over the limit of {limit / 1e6:g} MB. Split it into smaller files."
    )


def decode(data: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays, so it can be written back."""
    if data.startswith(_BINARY_STARTS):
        raise EvalError(f"{path} is an archive or a binary file. Save it as CSV UTF-8.")
    try:
        name = codecs.lookup(encoding or _encoding_of(data)).name
        if name in ("utf-16", "utf-32"):  # These names would drop the mark.
            name += "-be" if data.startswith((b"\xfe\xff", b"\0")) else "-le"
        name = name.removesuffix("-sig")
        text = data.decode(name)
    except (LookupError, UnicodeError):
        text = "\0"
    if "\0" in text:
        what = f"is not in {encoding}" if encoding else "is not text in one encoding"
        raise EvalError(f"{path} {what}. Save it as UTF-8.")
    return text, name


def _encoding_of(data: bytes) -> str:
    text = data.decode("utf-8", "replace")
    if "\0" not in text:
        # UTF-8 is no guess. Where it is damaged, it must be refused and not garbled.
        damage = text.count("\ufffd") - data.count("\ufffd".encode())
        if not damage or len(text) - len(text.encode("ascii", "ignore")) >= 2 * damage:
            return "utf-8"
    return next(iter(likely_encodings(data)), "utf-8")


def likely_encodings(data: bytes) -> list[str]:
    """The best guess, and then those that are at least half as likely."""
    import chardet

    found = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=len(data),
    )
    least = found[0]["confidence"] / 2
    return [e for one in found if one["confidence"] >= least and (e := one["encoding"])]


def read_text(path: Path) -> str:
    text, name = decode(read_bytes(path), path)
    if not name.startswith("utf"):
        advice = "If that garbles it, save it as UTF-8"
        log.warning("%s is not Unicode, and is read as %s. %s", path, name, advice)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise EvalError(f"{path}: {error}. Check the quotes on that line.") from None


def write_atomic(
    path: Path,
    data: bytes | Iterable[bytes],
) -> None:
    """After a crash the file is the old one or the new one, never half of each.

    Secrets are hidden piece by piece, so a piece must not end inside a text.
    """
    pieces = map(redact_bytes, [data] if isinstance(data, bytes) else data)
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
        raise _cannot_write(path, error) from None


def append_text(path: Path, text: str) -> None:
    """Add to a file that other programs write too, such as a CI step's summary."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(redact(text).encode(errors="replace"))
    except OSError as error:
        raise _cannot_write(path, error) from None


def _cannot_write(path: Path, error: OSError) -> EvalError:
    return EvalError(
        f"Cannot write {path}: {error.strerror}. "
        "Check the path, and close any program that has the file open."
    )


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
