from django.urls import path

from . import views

app_name = "shop"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("orders/<int:pk>/", views.OrderDetail.as_view(), name="order-detail"),
    path("new/", views.new_customer, name="new"),
]
