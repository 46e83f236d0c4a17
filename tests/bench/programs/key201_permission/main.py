from acl import groups_of, grants_on
from extensions import cache


def allowed(user_id: int, document_id: int, action: str) -> bool:  # expect: KEY201 action
    k = ":".join(["perm", str(user_id), str(document_id)])
    answer = cache.get(k)
    if answer is None:
        answer = False
        groups = groups_of(user_id)
        for grant in grants_on(document_id):
            if grant.group_id in groups and action in grant.actions:
                answer = True
                break
        cache.set(k, answer, timeout=15)
    return answer
