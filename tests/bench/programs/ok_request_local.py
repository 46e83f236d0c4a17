from flask import g
from flask_login import current_user

from models import Role


def roles_in(project_id):
    found = g.setdefault("roles", {})
    if project_id not in found:
        found[project_id] = {r.name for r in Role.query.filter_by(user_id=current_user.id, project_id=project_id)}
    return found[project_id]


def is_admin(project_id):
    return "admin" in roles_in(project_id)
