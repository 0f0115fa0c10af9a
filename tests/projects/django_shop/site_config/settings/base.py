import os

SECRET_KEY = "test"
INSTALLED_APPS = ["shop"]
ROOT_URLCONF = "site_config.urls"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
MIDDLEWARE = ["shop.middleware.add_customer"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
SHOP_CURRENCY = os.environ.get("SHOP_CURRENCY", "EUR")
SHOP_UNREAD = 1
