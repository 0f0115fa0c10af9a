from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.generic import DetailView

from .forms import CustomerForm
from .models import Customer, Order


def overview(request):
    context = {"people": Customer.objects.all(), "request": request}
    context["currency"] = settings.SHOP_CURRENCY
    return render(request, "shop/overview.html", context)


def new_customer(request):
    form = CustomerForm(request.POST)
    return HttpResponse(f"{form.save().town} {form.cleaned_data['motto']}")


class OrderDetail(DetailView):
    model = Order
