from datetime import date
from decimal import Decimal

import requests

RATES: dict[str, dict[str, Decimal]] = {}


def convert(amount: Decimal, base: str, quote: str, on: date) -> Decimal:  # expect: KEY201 on
    if base == quote:
        return amount
    per_base = RATES.setdefault(base, {})
    if quote not in per_base:
        url = f"https://fx.example/{on.isoformat()}?from={base}&to={quote}"
        per_base[quote] = Decimal(str(requests.get(url, timeout=5).json()["rate"]))
    return (amount * per_base[quote]).quantize(Decimal("0.01"))
