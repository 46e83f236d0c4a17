def profile_key(user_id):
    return f"v2:profile:{user_id}"
