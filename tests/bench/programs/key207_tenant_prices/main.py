from context import current_shop
from repo import fetch_price

prices = {}


async def price(sku):  # expect: KEY207 current_shop
    if sku in prices:
        return prices[sku]
    shop = current_shop.get()
    prices[sku] = amount = await fetch_price(shop, sku)
    return amount
