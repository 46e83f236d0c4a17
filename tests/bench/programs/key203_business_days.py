from dataclasses import dataclass
from typing import ClassVar

import holidays


@dataclass
class Calendar:
    country: str
    by_year: ClassVar[dict] = {}

    def closed(self, day):  # expect: KEY203 country
        try:
            days = self.by_year[day.year]
        except KeyError:
            days = self.by_year[day.year] = set(holidays.country_holidays(self.country, years=day.year))
        return day.weekday() > 4 or day in days
