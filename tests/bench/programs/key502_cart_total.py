from decimal import Decimal
from functools import cached_property


class Cart:
    def __init__(self):
        self.lines = []
        self.discount = Decimal(0)

    @cached_property
    def total(self):  # may: KEY502
        return sum(price * n for price, n in self.lines) * (1 - self.discount)

    def add(self, price, n=1):
        self.lines.append((price, n))
        self.__dict__.pop("total", None)

    def apply_coupon(self, coupon):  # expect: KEY502 discount
        self.discount = coupon.fraction
