from blog.models import Post
from deco import stored


@stored("feed:{author}")
def feed(*, author, page):  # expect: KEY205 page
    start = (page - 1) * 20
    return list(Post.objects.filter(author=author).values()[start : start + 20])
