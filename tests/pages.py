"""Reading a page as a person does."""

import html
import re

from django.utils.html import strip_tags


def words_on(client, user, address):
    client.force_login(user)
    response = client.get(address)
    assert response.status_code == 200
    return " ".join(html.unescape(strip_tags(response.text)).split())


def hidden_fields(page):
    inputs = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page)
    return {name: html.unescape(value) for name, value in inputs}
