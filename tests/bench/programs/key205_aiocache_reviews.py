import aiohttp
from aiocache import cached


def by_product(func, product_id, *args, **kwargs):  # may: KEY205
    return f"{func.__name__}:{product_id}"


@cached(ttl=120, key_builder=by_product)
async def reviews(product_id: int, min_stars: int = 1):  # expect: KEY205 min_stars
    async with aiohttp.ClientSession() as session:
        async with session.get(f"https://reviews.example/{product_id}") as resp:
            everything = await resp.json()
    good = [r for r in everything if r["stars"] >= min_stars]
    return sorted(good, key=lambda r: r["date"])
