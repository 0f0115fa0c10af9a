from django.urls import include, path

from shop import views

urlpatterns = [path("", include("shop.urls")), path("other/", views.overview, name="order-detail")]
