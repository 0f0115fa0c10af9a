from django import template

register = template.Library()


@register.filter
def doubled(value):
    return value * 2


@register.simple_tag(name="greeting")
def say_hello():
    return "hello"
