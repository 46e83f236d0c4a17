import io

import qrcode
from cachetools import TTLCache
from flask import Flask, Response

app = Flask(__name__)
drawn = TTLCache(512, 900)


@app.route("/qr/<int:box>/<code>")
def qr(box, code):  # expect: KEY201 box
    png = drawn.get(code)
    if png is None:
        buf = io.BytesIO()
        qrcode.make(code, box_size=box).save(buf)
        png = buf.getvalue()
        drawn[code] = png
    return Response(png, mimetype="image/png")
