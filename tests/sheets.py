"""Open a sheet as a command would, with a few of our names."""

import datetime

from evals_lie.read.formats import Wanted, open_sheet
from evals_lie.read.formats.paths import follow

NAMES = [
    "id",
    "question",
    "answer",
    "must_contain",
    "must_not_contain",
    "label",
    "verdict",
    "context",
]
OURS = {name: name for name in NAMES} | {"user_input": "question", "input": "question"}
OURS |= {"response": "answer", "output": "answer"}

WINDOWS_TEXTS = [
    ("cp1251", "Доставка заказа Бесплатная для всех", "бесплатная"),
    ("cp1250", "Przesyłka jest BEZPŁATNA, dziękujemy za zamówienie", "bezpłatna"),
    ("cp1256", "التوصيل مجاني لجميع الطلبات", "مجاني"),
    ("cp932", "すべてのご注文で送料は無料です", "無料"),
    ("cp1252", "Livraison à 0 €, déjà payée", "DÉJÀ"),
]
UNREADABLE_CELLS = [
    ('="guar"&"antee"', "General", "holds .* a formula with no stored value"),
    ("=F2", "General", "holds .* a formula with no stored value"),
    ("#N/A", "General", "holds an error"),
    (datetime.date(2025, 1, 2), "d-mmm", "is stored as 2025-01-02"),
    (0.5, "# ?/?", "is stored as 0.5"),
    (19.989, '"$"0.00', "is stored as 19.989"),
]


def opened(source, required=("question", "answer"), verdict=None, **flags):
    ours = dict(OURS)
    if verdict:
        ours[verdict.lower()] = ours.pop("verdict")

    def our_name(heading):
        return ours.get(heading.strip().lower())

    return open_sheet(source, Wanted(our_name, required, **flags))


def doubts(sheet):
    return "\n".join(map(str, sheet.doubts))


def column(sheet, name):
    """By the sheet's path for it, or else by its heading."""
    if name in sheet.paths:
        return [follow(sheet.paths[name], row) for row in sheet.records]
    return [row.get(name) for row in sheet.records]
