from django.contrib import admin

from .models import Order, Parcel


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("placed", "summary")
    search_fields = ["^buyer__town"]
    fieldsets = [("Dates", {"fields": ["placed"]})]


class ParcelAdmin(admin.ModelAdmin):
    list_filter = ["placed", "order__placed"]


admin.site.register(Parcel, ParcelAdmin)
