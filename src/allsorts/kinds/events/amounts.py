"""Which of a log's columns make up its orders, and what each line is worth."""

import re
from collections.abc import Mapping
from itertools import permutations
from typing import Literal, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.codes import count_levels, within
from allsorts.core.stored import Stored
from allsorts.kinds.events.lines import NEARLY_ALWAYS, LogSample, agreement
from allsorts.kinds.events.sorts import LineSorts, find_sorts
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import holds_numbers, mean_words, whole_numbers
from allsorts.parsing.numbers import NumberParser

# Headers only break ties and give names. Without these words, the numbers themselves decide.
_ORDER = re.compile(
    r"(order|invoice|basket|receipt|ticket|transaction|session|visit|encounter|claim|bestell(ung)?"
    r"|rechnung|auftrag|beleg|commande|facture|pedido|factura|ordine)s?(id|no|nr|num|number|nummer)?"
)
_QUANTITY = re.compile(
    r"\b(quantity|qty|units|pieces|menge|anzahl|quantit[éeà]|cantidad|quantidade|aantal)\b"
)
_PRICE = re.compile(r"price|preis|prix|precio|preço|prezzo|prijs|^unit (cost|amount|value)")
_SPEND = re.compile(r"\b(spend|spent|revenue|sales|umsatz|ventas)\b")
_AMOUNT = re.compile(
    r"\b(amount|amt|total|subtotal|value|cost|charges?|paid|fare|fee|betrag|montant|importe|monto"
    r"|valor|importo|bedrag)\b"
)
_TOTAL = re.compile(r"(?i)^total(?![a-z])[\W_]*|[\W_]+total$")
_SHOP = re.compile(r"purchase|order|invoice|basket|receipt|product|customer|sale")
_NOT_THE_AMOUNT = re.compile(r"\b(discount|tax|vat|shipping|balance|stock|tip|result|age|ratio)\b")
_FEW_NEGATIVE = 0.25  # of the lines. With more, the sign is a direction, as in a bank account
_LISTED = 0.5  # how far an article settles a number that is its price
_SPREAD = 0.25  # the deviation of an amount's logarithm. A body's weight varies less
_TOP_MARK = 10
_MOST_PRICES = 2  # a list price and a net one. More are those of things to choose from


class Amount(Stored):
    """What a line is worth: one column, or the product of a quantity and a price."""

    factors: dict[str, NumberParser]
    noun: str
    is_spend: bool
    is_per_order: bool  # an order's total stands on each of its lines
    negatives: Literal["none", "returns", "outgoing"]
    sorts: LineSorts | None

    @classmethod
    def fit(
        cls,
        headers: list[str],
        columns: Mapping[str, Column],
        lines: LogSample,
        orders: Ints | None,
    ) -> Self:
        """Learn how the numbers are written, and what their signs mean."""
        values = lines.product(headers)
        words = _words(lines, headers[0])
        is_priced = len(headers) > 1 or bool(_PRICE.search(words))
        if sorts := find_sorts(lines, has_signs=bool((values < 0).any()), is_priced=is_priced):
            values = values * sorts.read(lines.columns[sorts.header])
        share = np.count_nonzero(values < 0) / len(values)
        is_signed = share > _FEW_NEGATIVE and len(headers) == 1
        context = " ".join([columns[headers[0]].sheet.name, *columns]).lower()
        is_spend = bool(_SPEND.search(words) or (_AMOUNT.search(words) and _SHOP.search(context)))
        codes = lines.codes(headers[0])
        is_per_order = not is_priced and orders is not None and agreement(orders, codes, 10) > 0.99
        return cls(
            {header: NumberParser.of_amounts(columns[header]) for header in headers},
            "spend" if is_priced else _TOTAL.sub("", headers[0]) or "amount",
            is_priced or (is_spend and not is_signed),
            is_per_order and not lines.is_constant(headers[0]),
            "outgoing" if is_signed else "returns" if share else "none",
            sorts,
        )

    @property
    def headers(self) -> list[str]:
        """The columns that it reads."""
        return [*self.factors, *([self.sorts.header] if self.sorts else [])]

    @property
    def makes_orders(self) -> bool:
        """Whether lines that go together are an order, and not a visit that may have none."""
        return self.is_spend and not (self.sorts and self.sorts.has_browsing)

    def read(self, columns: Mapping[str, Column]) -> Floats:
        """Each line's amount. A return may have a minus on its quantity, its price or both."""
        first, *others = (p.parse(columns[h]).values for h, p in self.factors.items())
        for other in others:
            first = np.where((first < 0) & (other < 0), -1, 1) * first * other
        return first * self.sorts.read(columns[self.sorts.header]) if self.sorts else first


def _words(lines: LogSample, header: str) -> str:
    return " ".join(lines.columns[header].header_words)


def is_called_amount(lines: LogSample, header: str) -> bool:
    """Whether a header is one such as ``Quantity`` or ``total_paid``, and not ``price_id``."""
    words = _words(lines, header)
    is_named = any(pattern.search(words) for pattern in (_QUANTITY, _PRICE, _SPEND, _AMOUNT))
    return is_named and not lines.is_called_code(header)


def _is_called_order(lines: LogSample, header: str) -> bool:
    """Whether a header is one such as ``InvoiceNo``."""
    return bool(_ORDER.fullmatch("".join(lines.columns[header].header_words)))


def find_order(lines: LogSample, headers: list[str], days: Ints | None) -> str | None:
    """The column whose entries each tie together some lines of one object, on one day."""
    found = []
    for header in headers:
        column, codes = lines.columns[header], lines.codes(header)
        if (codes >= 0).mean() < 0.8 or mean_words(column) > 2:
            continue
        if holds_numbers(column) and whole_numbers(column) is None:
            continue
        is_called, own = _is_called_order(lines, header), within(lines.owners, codes)
        n_orders = count_levels(own)
        if not lines.n_objects < n_orders < NEARLY_ALWAYS * len(codes):
            continue
        is_private = count_levels(codes) >= NEARLY_ALWAYS * n_orders
        is_one_day = days is not None and agreement(own, days) >= 0.9
        if (is_called and (is_private or is_one_day)) or (
            is_private and (is_one_day or days is None)
        ):
            found.append((not is_called, lines.is_quantity(header), n_orders, header))
    return min(found)[-1] if found else None


def find_amount(lines: LogSample, headers: list[str], articles: list[str]) -> list[str]:
    """Among some columns of numbers, the amount, or the quantity and the price, or none.

    ``articles`` are the columns of codes, one of which may have a list of prices.
    """
    headers = [h for h in headers if not _NOT_THE_AMOUNT.search(_words(lines, h))]

    def called(pattern: re.Pattern[str]) -> list[str]:
        return [header for header in headers if pattern.search(_words(lines, header))]

    for total, quantity, price in permutations(headers[:6], 3):
        if lines.is_product(total, [quantity, price]) and _are_counts(lines, quantity):
            return [quantity, price]
    quantities = called(_QUANTITY)
    totals = [h for h in (*called(_SPEND), *called(_AMOUNT)) if h not in quantities]
    totals = [header for header in totals if not _words(lines, header).startswith("unit ")]
    prices = [h for h in called(_PRICE) if h not in (*totals, *quantities)]
    if quantities and prices:
        return [quantities[0], prices[0]]
    if totals:
        return totals[:1]
    if len(prices) > _MOST_PRICES:
        return []
    varying = [header for header in headers if not lines.is_constant(header)]
    sizes = [header for header in varying if not _are_marks(lines, header)]
    money = [header for header in sizes if _is_money(lines, header)]
    listed = [
        header
        for header in prices or money
        if any(lines.settles(lines.codes(a), lines.codes(header)) > _LISTED for a in articles)
    ]
    counts = [h for h in varying if h not in listed and _are_counts(lines, h)]
    if listed and (quantities or len(counts) == 1):
        return [(quantities or counts)[0], listed[0]]
    lone = [h for h in sizes if len(varying) == 1 and np.log(_sizes(lines, h)).std() > _SPREAD]
    exact = [h for h in money if ((_sizes(lines, h) * 100).round() % 10).any()]
    return (prices or listed or exact or quantities or lone)[:1]


def _sizes(lines: LogSample, header: str) -> Floats:
    values = np.abs(lines.numbers(header))
    return values[np.isfinite(values) & (values > 0)]


def _are_marks(lines: LogSample, header: str) -> bool:
    """Whether numbers are those of a scale, as stars are. Their sum would mean nothing."""
    values = _sizes(lines, header)
    return bool(((values <= _TOP_MARK) & (2 * values % 1 == 0)).all())


def _are_counts(lines: LogSample, header: str) -> bool:
    """Whether a column holds small whole numbers, of which 1 is one."""
    values = whole_numbers(lines.columns[header])
    return values is not None and bool((values == 1).any() and 1 <= np.median(values) <= 50)


def _is_money(lines: LogSample, header: str) -> bool:
    """Whether a column's numbers have cents, and are seldom 0 or a mere share."""
    values = lines.numbers(header)
    values = np.abs(values[np.isfinite(values)])
    has_cents = np.allclose(values, values.round(2)) and (values % 1 > 0).any()
    return bool(has_cents and np.median(values) > 1)
