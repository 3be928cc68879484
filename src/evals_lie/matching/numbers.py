"""Find the numbers in folded text, and read their values."""

import math
import re
from typing import NamedTuple

_NUMBER = re.compile(
    r"""(?=[-.0-9])
    # A dash is no minus after a word, a number or a unit: A-5, 3-5, 5%-10%.
    (?:(?<![0-9a-z\u00c0-\u0dff%°$€£¥₹)\]/+'-])(?P<minus>-)(?P<currency>[$€£¥₹])?
      |(?<![0-9][$€£¥₹])(?<=[$€£¥₹])(?P<late_minus>-))?
    (?P<body>
        (?<![0-9]/)(?:[1-9][0-9]{0,2}[ ](?=[1-7]/[2-8]\b))?
            [1-9][0-9]{0,2}/[1-9][0-9]{0,2}(?![/.,]?[0-9])
      | (?<![a-z:])[1-9][0-9]{0,2}(?:[ '][0-9]{3})+(?![0-9]|[ ][0-9]{4})(?:[.,][0-9]+)?
      | [0-9]+(?:[.,][0-9]+)*
      | (?<![\w.)\]])\.[0-9]+
    )""",
    re.VERBOSE,
)
# The whole part, then the decimals: 2,750.5 or 1,00,000; 2.750,5; 2 750,5; 2750.5.
_STYLES = (
    r"([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?",
    r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?",
    r"([1-9]\d{0,2}(?:[ ']\d{3})+)(?:[.,](\d+))?",
    r"(0|[1-9]\d*|)[.,](\d+)",
)
_SIGN = re.compile(r"[$€£¥₹₽%]")
_RAISED_OR_ROOTED = re.compile(r"(?:\^[({]?|√)\Z")
_IN_A_FORMULA = re.compile(r"(?:[_}]|\\[a-z]+)\{\Z")


class Number(NamedTuple):
    written: str
    value: str  # What it surely is. A code or a version is only ever itself.
    perhaps: tuple[str, ...] = ()
    role: str = ""  # The 5 of 3^5 is a "power". The 3 is a "part", or has a footnote.

    def equals(self, other: "Number") -> bool:
        is_same = self.written == other.written or self.value == other.value
        return is_same and self.role == other.role

    def may_equal(self, other: "Number") -> bool:
        mine = {self.written, self.value, *self.perhaps}
        is_same = not mine.isdisjoint((other.written, other.value, *other.perhaps))
        return is_same and (self.role == "power") == (other.role == "power")


def take_numbers(text: str, *, apart: bool = False) -> tuple[str, list[Number]]:
    """The text with a 0 in the place of each number, and those numbers.

    With `apart`, what could be two numbers is two: "12 100 people", "14/30 days".
    """
    numbers: list[Number] = []
    has_formulas = "^" in text or "√" in text or "{" in text

    def take(found: re.Match[str]) -> str:
        if found[0].isdigit() and found[0][0] != "0" and not has_formulas:
            numbers.append(Number(found[0], found[0]))  # Most are, so be quick.
            return "0"
        body, currency = found["body"], found["currency"] or ""
        before = text[max(0, found.start() - 16) : found.start()]
        after = text[found.end() : found.end() + 3]
        is_list = body.count(",") > 1 and _decimal(body) is None
        if is_list or (apart and _could_be_two(body)):
            part = r"[0-9.]+"
            numbers.extend(_read(one, "", "") for one in re.findall(part, body))
            return re.sub(part, "0", found[0])
        number = _read(body, before + currency, after)
        if found["minus"] or found["late_minus"]:
            number = _negative(number, before, after)
        numbers.append(number._replace(role=_role(before, after)))
        return currency + "0"

    return _NUMBER.sub(take, text), numbers


def _read(body: str, before: str, after: str) -> Number:
    if body.isdigit():
        if len(body) != 2 or body[0] != "0" or re.search(r"\d[-/:]\Z", before):
            return Number(body, body)
        # 09:00 is 9:00. Elsewhere, 09 may be a day or a code.
        is_hour = re.match(r":\d\d", after)
        return Number(body, body[1]) if is_hour else Number(body, body, (body[1],))
    if "/" in body:
        return Number(body, _fraction(body) or body)
    value = _decimal(body) or body
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", body):  # One and a half, or 1500?
        return Number(body, body, (body.rstrip("0").rstrip("."), value))
    is_amount = _SIGN.search(before.rstrip()[-1:] + after.lstrip()[:1])
    if re.fullmatch(r"\d+\.[1-9]0", body) and not is_amount:
        return Number(body, body, (value,))  # As a version, 3.10 is not 3.1.
    return Number(body, value)


def _role(before: str, after: str) -> str:
    if _RAISED_OR_ROOTED.search(before):
        return "power"
    return "part" if after.startswith("^") or _IN_A_FORMULA.search(before) else ""


def _negative(number: Number, before: str, after: str) -> Number:
    perhaps = tuple(f"-{value}" for value in number.perhaps)
    is_bullet = re.search(r"(^|\n) *\Z", before) and re.match(r" \w", after)
    if is_bullet or re.search(r"\d(?: |[^\0-\x7f]{1,2})\Z", before):  # Or a range.
        perhaps += (number.value, *number.perhaps)
    return Number(f"-{number.written}", f"-{number.value}", perhaps)


def _decimal(body: str) -> str | None:
    for style in _STYLES:
        if found := re.fullmatch(style, body):
            whole = re.sub(r"\D", "", found[1]) or "0"
            return f"{whole}.{(found[2] or '').rstrip('0')}".rstrip(".")
    return None


def _fraction(body: str) -> str | None:
    """The value of an everyday fraction. 24/7 and 12/25 are something else."""
    *whole, top, bottom = map(int, re.split("[ /]", body))
    if top < bottom <= 8 and math.gcd(top, bottom) == 1:
        return str(sum(whole) + top / bottom)
    return None


def _could_be_two(body: str) -> bool:
    if "/" in body:
        return _fraction(body) is None
    return " " in body and " 0" not in body
