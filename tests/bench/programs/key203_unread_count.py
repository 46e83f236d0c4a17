from django.core.cache import cache
from django.db import models


class Mailbox(models.Model):
    address = models.EmailField()

    def unread(self, folder):  # expect: KEY203 pk
        name = "unread:{}".format(folder)
        n = cache.get(name)
        if n is None:
            n = Letter.objects.filter(mailbox_id=self.pk, folder=folder, seen=False).count()
            cache.set(name, n, 20)
        return n


class Letter(models.Model):
    mailbox = models.ForeignKey(Mailbox, models.CASCADE)
    folder = models.CharField(max_length=40)
    seen = models.BooleanField(default=False)
