"""Parse a folder of documents. What cannot be read is named, with the cause."""

import html
import logging
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from evals_lie.errors import Doubt, EvalError, log
from evals_lie.files import read_text
from evals_lie.text import shorten

PLAIN = (".md", ".markdown", ".txt")
CONVERTED = (".pdf", ".docx", ".html", ".htm")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".ico", ".mp3", ".mp4")
_MOST_NAMED = 5


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    # Its words before parsing. None for PDF and DOCX, which only a parser can read.
    unparsed: str | None = ""
    gap: str = ""  # Which part of it was not read.


@dataclass(frozen=True)
class Library:
    documents: list[Document]
    skipped: dict[str, str] = field(default_factory=dict)  # Name, and why.
    # Text that was not read might have held the evidence, or have outranked it.
    doubts: list[Doubt] = field(default_factory=list)


def files_in(folder: Path) -> tuple[list[Path], dict[str, str]]:
    """The files, and each subfolder that was not entered, with the cause."""
    if not folder.is_dir():
        raise EvalError(f"{folder} is not a folder. Name the folder of your documents.")
    files: list[Path] = []
    closed: dict[str, str] = {}
    seen: set[Path] = set()
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        real, name = current.resolve(), current.relative_to(folder).as_posix()
        if real in seen:
            continue  # A second way to the same files.
        seen.add(real)
        if real in folder.resolve().parents:
            closed[name] = "it links to a folder above"
            continue
        try:
            paths = sorted(p for p in current.iterdir() if not p.name.startswith("."))
        except OSError as error:
            closed[name] = f"it cannot be opened ({error.strerror})"
            continue
        for path in paths:
            if not path.is_dir():
                files.append(path)
            elif path.is_symlink():
                waiting.append(path)  # Last, so that a file keeps its own name.
            else:
                waiting.appendleft(path)
    return sorted(files, key=Path.as_posix), closed


def read_library(folder: Path, allow_unread: Sequence[str] = ()) -> Library:
    """What matches a pattern of `allow_unread`, such as "*.csv", raises no doubt."""
    paths, unread = files_in(folder)
    documents: list[Document] = []
    textless: dict[str, str] = {}
    for path in paths:
        name = path.relative_to(folder).as_posix()
        try:
            documents.append(_read(path, name))
        except _Textless as problem:
            textless[name] = str(problem)
        except _Unreadable as problem:
            unread[name] = str(problem)
    skipped = textless | unread
    for name, why in skipped.items():
        log.warning("%s is not indexed: %s", name, why)
    if not documents:
        raise EvalError(
            f"{folder} holds no readable document. Add Markdown, text, PDF, DOCX or "
            "HTML files."
        )
    for document in documents:
        if document.gap:
            unread[document.name] = document.gap
            log.warning("%s is indexed in part: %s", document.name, document.gap)
    return Library(documents, skipped, _doubts(unread, allow_unread))


def _doubts(unread: dict[str, str], allowed: Sequence[str]) -> list[Doubt]:
    names = [name for name in unread if not any(fnmatch(name, p) for p in allowed)]
    if not names:
        return []
    listed = "; ".join(f"{name}: {unread[name]}" for name in names[:_MOST_NAMED])
    if names[_MOST_NAMED:]:
        listed += f"; and {len(names) - _MOST_NAMED:,} more"
    return [
        Doubt(
            f"Some documents were not read, which can move the blame ({listed}).",
            "Mend or convert them. To go on without that text, give --allow-unread "
            f'with a name or a pattern, such as --allow-unread "{names[0]}".',
        )
    ]


class _Unreadable(Exception):
    pass


class _Textless(Exception):
    """No text is lost by leaving this file out."""


def _read(path: Path, name: str) -> Document:
    kind = path.suffix.lower()
    if kind in _MEDIA:
        raise _Textless("it is a picture, a sound or a film")
    if kind not in PLAIN + CONVERTED:
        raise _Unreadable("it is not Markdown, text, PDF, DOCX or HTML")
    try:
        if kind in PLAIN:
            document = Document(name, read_text(path))
        else:
            document = _converted(path, name)
    except ImportError:
        raise EvalError(
            f"{name} needs Docling. In the evals-lie checkout, run: "
            'pip install ".[docling]"'
        ) from None
    except Exception as error:  # Parsers raise all sorts on a damaged file.
        raise _Unreadable(f"it cannot be read ({error})") from None
    if document.text.strip():
        return document
    if kind in PLAIN:
        raise _Textless("it holds no text")
    if kind == ".pdf":
        raise _Unreadable("it holds no text (a scan needs OCR)")
    raise _Unreadable("no text was found in it")


def _converted(path: Path, name: str) -> Document:
    result = _converter().convert(path)
    text = result.document.export_to_markdown(
        escape_html=False, escape_underscores=False, image_placeholder=""
    )
    unparsed = None
    if path.suffix.lower().startswith(".htm"):
        unparsed = html.unescape(re.sub(r"<[^<>]*>", " ", read_text(path)))
    return Document(name, text, unparsed, _gap(result))


def _gap(result: Any) -> str:
    """Docling raises nothing for a page that it fails on, nor for a scanned one."""
    items = [*result.document.texts, *result.document.tables]
    read = {place.page_no for item in items for place in item.prov}
    pages = range(1, result.input.page_count + 1)
    if missed := [str(page) for page in pages if page not in read]:
        return f"no text was found on page {shorten(', '.join(missed), 60)}"
    if result.status != "success":
        causes = " ".join(error.error_message for error in result.errors)
        return f"the parser failed on some of it ({shorten(causes, 120)})"
    return ""


@cache
def _converter() -> Any:
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter, NativePdfFormatOption

    logging.getLogger("docling").setLevel(logging.CRITICAL)  # We name each failure.
    # The default PDF pipeline needs models that the slim build lacks.
    return DocumentConverter(format_options={InputFormat.PDF: NativePdfFormatOption()})
