"""A daemon that also listens on loopback, and the table of its routes."""

import http.client
import json
import re
import ssl
from urllib.parse import urlsplit

from harness import PATIENCE, ROOT

ROUTE_TABLE = ROOT / "daemon/programs/campaignd/api/handlers/routes.h"


def configure(home, text):
    """Writes the file that the next daemon in `home` reads."""
    path = home / ".config/campaignd/config.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def token(daemon, scope, *options):
    return daemon.json("token", "create", "--scope", scope, *options)["token"]


class Port:
    def __init__(self, daemon, ca_file=None):
        self.url = daemon.get("/v1/listeners")["listeners"][0]["url"]
        self.address = (urlsplit(self.url).hostname, urlsplit(self.url).port)
        self.ca_file = ca_file

    def connect(self):
        if not self.ca_file:
            return http.client.HTTPConnection(*self.address, timeout=PATIENCE)
        context = ssl.create_default_context(cafile=self.ca_file)
        return http.client.HTTPSConnection(*self.address, timeout=PATIENCE, context=context)

    def request(self, method, path, token=None, body=None, headers=None):
        """Returns the reply, with its bytes as `content`."""
        connection = self.connect()
        try:
            bearer = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, path, body and json.dumps(body), bearer | (headers or {}))
            reply = connection.getresponse()
            endless = "event-stream" in reply.getheader("Content-Type", "")
            reply.content = reply.read1() if endless else reply.read()
            return reply
        finally:
            connection.close()


def routes(**values):
    """(method, path, scope) for each row of the daemon's table. A part in braces becomes the value of
    that name, or 1."""
    table = ROUTE_TABLE.read_text()
    rows = re.findall(r'R\(([A-Z]+),\s*"([^"]+)",\s*\w+,\s*(\w+)', table)
    assert len(rows) == table.count(" R(") > 20
    for method, pattern, scope in rows:
        yield method, re.sub(r"\{(\w*)\}", lambda part: values.get(part[1], "1"), pattern), scope
