from flask import Blueprint, jsonify
from flask_login import current_user, login_required

from app import cache
from app.models import SavedSearch

bp = Blueprint("saved", __name__)


@bp.get("/saved/<kind>")
@login_required
def saved(kind):  # expect: KEY207 current_user
    items = cache.get("saved/" + kind)
    if items is None:
        items = [s.title for s in SavedSearch.query.filter_by(owner_id=current_user.id, kind=kind)]
        cache.set("saved/" + kind, items, timeout=60)
    return jsonify(items)
