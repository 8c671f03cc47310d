"""Ways to look at a running instance from outside."""

import re

import httpx
import psutil

from reviewapp.stack.processes import is_alive


def sign_in(url, username, password, client=None):
    client = client or httpx.Client(follow_redirects=True, trust_env=False, timeout=60)
    form = client.get(url)
    token = re.search(r'name="csrfmiddlewaretoken" value="([^"]+)"', form.text)[1]
    client.post(form.url, data={"login": username, "password": password, "csrfmiddlewaretoken": token})
    return client


def is_signed_in(client, url):
    response = client.get(url)
    return response.status_code == 200 and "login" not in response.url.path


def listening(processes):
    return {
        connection.laddr
        for process in filter(is_alive, processes)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }


def survivors(processes):
    return [process for process in processes if is_alive(process)]
