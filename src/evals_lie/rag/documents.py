"""Parse a folder of documents. What cannot be read is named, with the cause."""

import html
import logging
import re
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError, log
from evals_lie.files import read_text

PLAIN = (".md", ".markdown", ".txt")
CONVERTED = (".pdf", ".docx", ".html", ".htm")


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    # Its words before parsing. None for PDF and DOCX, which only a parser can read.
    unparsed: str | None = ""


@dataclass(frozen=True)
class Library:
    documents: list[Document]
    skipped: dict[str, str] = field(default_factory=dict)  # Name, and why.


def files_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise EvalError(f"{folder} is not a folder. Name the folder of your documents.")
    files: list[Path] = []
    seen: set[Path] = set()
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        real = current.resolve()
        if real in seen:
            continue  # A second way to the same files.
        seen.add(real)
        if real in folder.resolve().parents:
            log.warning("%s is skipped: it links to a folder above", current)
            continue
        try:
            paths = sorted(p for p in current.iterdir() if not p.name.startswith("."))
        except OSError as error:
            log.warning("%s is skipped: %s", current, error.strerror)
            continue
        for path in paths:
            if not path.is_dir():
                files.append(path)
            elif path.is_symlink():
                waiting.append(path)  # Last, so that a file keeps its own name.
            else:
                waiting.appendleft(path)
    return sorted(files, key=Path.as_posix)


def read_library(folder: Path) -> Library:
    library = Library([])
    for path in files_in(folder):
        name = path.relative_to(folder).as_posix()
        try:
            library.documents.append(_read(path, name))
        except _Unreadable as problem:
            library.skipped[name] = str(problem)
            log.warning("%s is not indexed: %s", name, problem)
        except ImportError:
            raise EvalError(
                f"{name} needs Docling. In the evals-lie checkout, run: "
                'pip install ".[docling]"'
            ) from None
    if not library.documents:
        raise EvalError(
            f"{folder} holds no readable document. Add Markdown, text, PDF, DOCX or "
            "HTML files."
        )
    return library


class _Unreadable(Exception):
    pass


def _read(path: Path, name: str) -> Document:
    kind = path.suffix.lower()
    if kind not in PLAIN + CONVERTED:
        raise _Unreadable("it is not Markdown, text, PDF, DOCX or HTML")
    converter = _converter() if kind in CONVERTED else None
    try:
        if converter is None:
            document = Document(name, read_text(path))
        elif kind.startswith(".htm"):
            words = html.unescape(re.sub(r"<[^<>]*>", " ", read_text(path)))
            document = Document(name, _convert(converter, path), words)
        else:
            document = Document(name, _convert(converter, path), None)
    except Exception as error:  # Parsers raise all sorts on a damaged file.
        raise _Unreadable(f"it cannot be read ({error})") from None
    if not document.text.strip():
        raise _Unreadable("it holds no text" + " (a scan needs OCR)" * (kind == ".pdf"))
    return document


def _convert(converter: Any, path: Path) -> str:
    markdown: str = converter.convert(path).document.export_to_markdown(
        escape_html=False, escape_underscores=False, image_placeholder=""
    )
    return markdown


@cache
def _converter() -> Any:
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter, NativePdfFormatOption

    logging.getLogger("docling").setLevel(logging.CRITICAL)  # We name each failure.
    # The default PDF pipeline needs models that the slim build lacks.
    return DocumentConverter(format_options={InputFormat.PDF: NativePdfFormatOption()})
