"""Every page of the site, for the tests that look at them all in a browser."""

from django.test import Client
from django.urls import reverse

from tests.furnished import undone, values_for
from tests.test_routes import OPERATIONS, routes


def addresses(user, furnished):
    """The address of each whole page that this person gets, by route. None is somebody who is signed out."""
    client, found = Client(), {}
    for route, parameters in routes():
        if route in OPERATIONS:
            continue
        if user:
            client.force_login(user)
        address = reverse(route, kwargs=values_for(route, parameters, furnished))
        with undone():
            response = client.get(address)
            body = response.getvalue()
        if response.status_code == 200 and body.lstrip().lower().startswith(b"<!doctype html"):
            found[route] = address
    return found
