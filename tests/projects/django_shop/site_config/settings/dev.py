from .base import *

ALLOWED_HOSTS = ["testserver"]
SHOP_CURRENCY = "GBP"
