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
_BEFORE_A_VERSION = re.compile(
    r"(?:\bv|§ ?|\b(?:version|release|section|clause|chapter|python|node|ruby|php"
    r"|java|go|ios|macos|android|ubuntu) )\Z"
)
_CURRENCY = re.compile(r"[$€£¥₹₽]|\b(?:eur|euros?|usd|gbp|chf|kr|zł)\b")


class Number(NamedTuple):
    written: str
    value: str  # What it surely is. A code or a version is only ever itself.
    perhaps: tuple[str, ...] = ()

    def equals(self, other: "Number") -> bool:
        return self.written == other.written or self.value == other.value

    def may_equal(self, other: "Number") -> bool:
        mine, theirs = {self.value, *self.perhaps}, {other.value, *other.perhaps}
        return self.equals(other) or bool(mine & theirs)


def take_numbers(text: str, *, apart: bool = False) -> tuple[str, list[Number]]:
    """The text with a 0 in the place of each number, and those numbers.

    With `apart`, what could be two numbers is two: "12 100 people", "14/30 days".
    """
    numbers: list[Number] = []

    def take(found: re.Match[str]) -> str:
        if found[0].isdigit() and found[0][0] != "0":  # Most are, so be quick.
            numbers.append(Number(found[0], found[0]))
            return "0"
        body, currency = found["body"], found["currency"] or ""
        before = text[max(0, found.start() - 12) : found.start()]
        after = text[found.end() : found.end() + 7]
        is_list = body.count(",") > 1 and _decimal(body) is None
        if is_list or (apart and _could_be_two(body, before, after)):
            part = r"[0-9.]+"
            numbers.extend(_read(one, "", "") for one in re.findall(part, body))
            return re.sub(part, "0", found[0])
        number = _read(body, before, after)
        if found["minus"] or found["late_minus"]:
            number = _negative(number, before, after)
        numbers.append(number)
        return currency + "0"

    return _NUMBER.sub(take, text), numbers


def _read(body: str, before: str, after: str) -> Number:
    if body.isdigit():
        if len(body) != 2 or body[0] != "0":
            return Number(body, body)
        if before.endswith(("-", "/", ":")) and before[-2:-1].isdigit():
            return Number(body, body)
        # 09:00 is 9:00. Elsewhere, 09 may be a day or a code.
        is_hour = re.match(r":\d\d", after)
        return Number(body, body[1]) if is_hour else Number(body, body, (body[1],))
    if "/" in body:
        return Number(body, _fraction(body) or body)
    if _BEFORE_A_VERSION.search(before):  # 3.10 is not 3.1.
        return Number(body, f"v{body}", (body.removesuffix(".0"),))
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", body):  # One and a half, or 1500?
        small = body.rstrip("0").rstrip(".")
        value = body if body.endswith("0") else small
        return Number(body, value, (small, body.replace(".", "")))
    return Number(body, _decimal(body) or body)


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


def _could_be_two(body: str, before: str, after: str) -> bool:
    if "/" in body:
        return _fraction(body) is None
    is_price = _CURRENCY.search(before[-2:]) or _CURRENCY.match(after.lstrip())
    return " " in body and " 0" not in body and not is_price
