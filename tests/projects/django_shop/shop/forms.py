from django import forms

from .models import Customer


class CustomerForm(forms.ModelForm):
    town = forms.CharField(label="Where")
    motto = forms.CharField(required=False)

    class Meta:
        model = Customer
        fields = ["town"]

    def clean_town(self):
        return self.cleaned_data["town"].title()

    def clean_motto(self):
        return self.cleaned_data["motto"].upper()
