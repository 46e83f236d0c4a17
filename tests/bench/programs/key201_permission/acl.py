from models import Grant, Membership


def groups_of(user_id):
    return {m.group_id for m in Membership.query.filter_by(user_id=user_id)}


def grants_on(document_id):
    return Grant.query.filter_by(document_id=document_id).all()
