"""Reaches Resource Manager and the data plane by plain HTTP, to set up and to check what a client does."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import requests
from emulator import KEY, TIMEOUT_SECONDS, Emulator

TENANT = "11111111-1111-4111-8111-111111111111"
ADMIN = "33333333-3333-4333-8333-333333333333"
APP = "44444444-4444-4444-8444-444444444444"
CARTS = "dbs/shop/colls/carts"
ORDERS = "dbs/shop/colls/orders"


@dataclass
class Planes:
    emulator: Emulator

    def send(self, verb: str, path: str, **options: Any) -> requests.Response:
        trusted = str(self.emulator.certificate)
        return requests.request(verb, self.emulator.url + path, verify=trusted, timeout=TIMEOUT_SECONDS, **options)

    def token(self, client: str) -> str:
        scope = f"{self.emulator.url}/.default"
        form = {"grant_type": "client_credentials", "client_id": client, "client_secret": KEY, "scope": scope}
        return str(ok(self.send("POST", f"/{TENANT}/oauth2/v2.0/token", data=form))["access_token"])

    def manage(self, verb: str, path: str, body: Any = None, token: str | None = None) -> requests.Response:
        headers = {"authorization": f"Bearer {token or self.token(ADMIN)}"}
        return self.send(verb, f"{path}?api-version=2024-08-15", json=body, headers=headers)

    def data(self, verb: str, path: str, body: Any = None, token: str | None = None) -> requests.Response:
        """The request is signed with the key unless a token is given. Items are in the partition "p"."""
        headers = {"authorization": quote(f"type=aad&ver=1.0&sig={token}", safe="")} if token else {}
        return self.emulator.rest(verb, path, body, key="p" if "/docs" in path else None, headers=headers)

    def subscription(self) -> str:
        return str(ok(self.manage("GET", "/subscriptions"))["value"][0]["subscriptionId"])

    def group_path(self) -> str:
        return f"/subscriptions/{self.subscription()}/resourceGroups/rg"

    def account_path(self) -> str:
        return f"{self.group_path()}/providers/Microsoft.DocumentDB/databaseAccounts/acct"

    def create_group(self) -> None:
        ok(self.manage("PUT", self.group_path(), {"location": "westus"}))

    def create_account(self) -> None:
        self.create_group()
        properties = {"databaseAccountOfferType": "Standard", "locations": [{"locationName": "westus"}]}
        ok(self.manage("PUT", self.account_path(), {"location": "westus", "properties": properties}))

    def create_shop(self) -> None:
        """An account with carts and orders, which last an hour and have 400 RU/s each."""
        self.create_account()
        ok(self.data("POST", "dbs", {"id": "shop"}))
        for name in ("carts", "orders"):
            container = {"id": name, "partitionKey": {"paths": ["/pk"]}, "defaultTtl": 3600}
            ok(self.emulator.rest("POST", "dbs/shop/colls", container, headers={"x-ms-offer-throughput": "400"}))

    def ttl(self, container: str = CARTS) -> Any:
        return ok(self.data("GET", container)).get("defaultTtl")

    def offer(self, owner: str = CARTS) -> tuple[str, int]:
        rid = ok(self.data("GET", owner))["_rid"]
        [offer] = (it["content"] for it in ok(self.data("GET", "offers"))["Offers"] if it["offerResourceId"] == rid)
        autoscale = offer.get("offerAutopilotSettings")
        return ("autoscale", autoscale["maxThroughput"]) if autoscale else ("manual", offer["offerThroughput"])

    def carts_expire_after(self, seconds: int) -> bool:
        ok(self.data("POST", f"{CARTS}/docs", {"id": "brief", "pk": "p"}))
        statuses = []
        for step in (seconds - 1, 1):
            self.emulator.advance(step)
            statuses.append(self.data("GET", f"{CARTS}/docs/brief").status_code)
        return statuses == [200, 404]

    def app_can_write(self) -> bool:
        return self.data("POST", f"{CARTS}/docs", {"id": "from-app", "pk": "p"}, self.token(APP)).ok


def ok(reply: requests.Response) -> Any:
    assert reply.ok, f"{reply.status_code}: {reply.text}"
    return reply.json()
