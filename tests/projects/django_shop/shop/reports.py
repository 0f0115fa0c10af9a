from django.db.models import Count, F, Max, Q
from django.shortcuts import get_object_or_404

from .models import Customer, Order, Parcel


def fill():
    customer, _ = Customer.objects.get_or_create(town="Leeds")
    order = Order.objects.create(placed=2, buyer=customer)
    Order(placed=1, buyer_id=customer.pk).save()
    order.placed = 3
    order.save(update_fields=["placed"])
    Parcel.objects.create(order=order, placed=9)


def narrowed(rows, day):
    wanted = Q(placed__gte=day)
    wanted |= Q(buyer__town="York")
    return rows.filter(wanted)


def report():
    yield list(Order.objects.recent().order_by("-placed").values_list("placed", "buyer__town"))
    yield [order.placed for order in narrowed(Order.objects.select_related("buyer"), 2)]
    yield Customer.objects.filter(orders__placed=3).annotate(last=Max("orders__placed")).get().last
    yield Customer.objects.get().orders.exclude(placed__lt=F("changed")).count()
    yield Parcel.objects.filter(placed=9, order__placed=3).count()
    yield Order.objects.annotate(size=Count("parcel")).get(placed=3).parcel_set.count()
    yield get_object_or_404(Order, placed=1).get_state_display()
