"""Units that convert to each other."""

# The size of each unit, by what it measures.
_SIZES = (
    {
        "μg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237,
        "st": 6350.29318,
    },
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1e-3, "cl": 0.01, "dl": 0.1, "l": 1},
    {
        "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600,
        "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800, "year": 31_557_600,
    },
    {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hr": 3600},  # beside these, m is no metre
)  # fmt: skip


def unit_key(unit: str) -> str:
    """What the spellings of a unit share, such as ``lbs`` and ``LB``."""
    key = unit.strip().lower()
    return key.removesuffix("s") if len(key) > 2 else key


def factor(unit: str, wanted: str) -> float | None:
    """What turns a number in one unit into the wanted one, if anything does."""
    if unit == wanted:
        return 1.0
    unit, wanted = unit.rstrip("."), wanted.rstrip(".")
    return next((s[unit] / s[wanted] for s in _SIZES if unit in s and wanted in s), None)
