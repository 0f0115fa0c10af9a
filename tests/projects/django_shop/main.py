"""Migrates, checks that the migrations fit the models, and prints what the queries and the pages give."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "site_config.settings.dev"
django.setup()

from django.core.management import call_command
from django.test import Client, override_settings
from django.urls import reverse

from shop import reports

call_command("migrate", verbosity=0)
call_command("makemigrations", check=True, dry_run=True, interactive=False, verbosity=0)
reports.fill()
print(*reports.report())
client = Client()
with override_settings(SHOP_CURRENCY="USD"):
    print(*client.get(reverse("shop:overview")).text.split())
print(client.get(reverse("shop:order-detail", args=[1])).text.strip(), reverse("order-detail"))
print(client.post(reverse("shop:new"), {"town": "hull", "motto": "on"}).text)
