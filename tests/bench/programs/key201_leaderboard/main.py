from django.db.models import Sum

from game.models import Score
from util import remember


def leaders(league, season, limit=10):  # expect: KEY201 season
    def query():
        scores = Score.objects.filter(league=league, season=season)
        totals = scores.values("player").annotate(points=Sum("points"))
        return list(totals.order_by("-points")[:limit])

    return remember(f"leaders/{league}/{limit}", query)
