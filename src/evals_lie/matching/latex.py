"""The everyday LaTeX that models put around a number or a few words."""

import re

COMMAND = re.compile(
    r"\\(?:boxed|fbox|mbox|emph|underline|text\w*|math\w+|[dt]?frac)\b"
)
# Dollars are a price unless they enclose a command or a bare number.
_MATH = re.compile(
    r"(?=\$)(?<![\\\w])(\$\$?)(?!\$)((?:\\.|[^$\\]){1,500})(?<! )\1(?!\d)"
    r"|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]",
    re.S,
)
_IS_MATH = re.compile(r"\\[a-z,%$]|\{[,.]\}|\A\s*-?[\d.,]*\d\s*\Z")
_STEPS = (
    (r"(?<=\d)\{([,.])\}(?=\d)", r"\1"),
    (r"\^\{(-?\w+)\}", r"^\1"),
    (r"\\sqrt\{(\d+)\}", r"√\1"),
    (r"(?<=\d,)\\!(?=\d)", ""),
    (r"(?<=\d)\\,(?=\d)", "\u2009"),
    (r"(?<=[\d}])(?:\\[,;: ]|~(?=\\))", " "),
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))", r"\1\2/\3\4"),
)
_STYLED = re.compile(r"\\(?:boxed|[fm]box|emph|underline|text\w*|math\w+)\{([^{}]*)\}")
_DEEPEST = 5


def without_latex(text: str) -> str:
    if "\\" in text or text.count("$") > 1:
        text = _MATH.sub(_inside, text)
    if "\\" not in text and "{" not in text:
        return text
    for pattern, plain in _STEPS:
        text = re.sub(pattern, plain, text)
    for _ in range(_DEEPEST):
        text = _STYLED.sub(r"\1", text)
    return text


def _inside(found: re.Match[str]) -> str:
    inside = found[2] or found[3] or found[4]
    is_footnote = found[4] and inside.isdigit()  # As Markdown escapes [1].
    return inside if _IS_MATH.search(inside) and not is_footnote else found[0]
