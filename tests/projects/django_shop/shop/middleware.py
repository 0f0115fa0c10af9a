from .models import Customer


def add_customer(respond):
    def middleware(request):
        request.customer = Customer.objects.first()
        return respond(request)

    return middleware
