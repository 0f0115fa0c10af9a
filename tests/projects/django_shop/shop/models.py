from django.db import models


class Stamped(models.Model):
    changed = models.IntegerField(default=0)

    class Meta:
        abstract = True


class Customer(Stamped):
    town = models.CharField(max_length=20)
    code = models.IntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["code"], name="by_code")]


class OrderRows(models.QuerySet):
    def recent(self):
        return self.filter(placed__gt=1)


class Order(Stamped):
    placed = models.IntegerField()
    state = models.CharField(max_length=1, default="n", choices=[("n", "New")])
    buyer = models.ForeignKey("Customer", on_delete=models.CASCADE, related_name="orders")

    objects = OrderRows.as_manager()

    class Meta:
        ordering = ["-placed"]

    def summary(self):
        return f"order {self.pk}"


class Parcel(models.Model):
    order = models.ForeignKey(Order, on_delete=models.CASCADE)
    placed = models.IntegerField(default=0)
