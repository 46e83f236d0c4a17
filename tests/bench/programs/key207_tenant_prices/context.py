import contextvars

current_shop = contextvars.ContextVar("shop")


async def shop_middleware(request, call_next):
    token = current_shop.set(request.headers["x-shop"])
    try:
        return await call_next(request)
    finally:
        current_shop.reset(token)
