"""What every client relies on, and the refusals that none of them provokes."""

import jwt
from planes import ADMIN, APP, TENANT, ok


def test_metadata_describes_the_cloud(emulator, planes):
    cloud = ok(planes.send("GET", "/metadata/endpoints?api-version=2022-09-01"))
    assert cloud["resourceManager"] == f"{emulator.url}/"
    assert cloud["authentication"]["loginEndpoint"] == emulator.url


def test_discovery_leads_to_a_token(emulator, planes):
    found = ok(planes.send("GET", f"/{TENANT}/v2.0/.well-known/openid-configuration"))
    assert found["token_endpoint"] == f"{emulator.url}/{TENANT}/oauth2/v2.0/token"
    assert jwt.decode(planes.token(APP), options={"verify_signature": False})["oid"] == APP


def test_missing_and_altered_tokens_are_refused(planes):
    head, _, signature = planes.token(ADMIN).rpartition(".")
    altered = f"{head}.{signature[::-1]}"
    assert planes.send("GET", f"{planes.group_path()}?api-version=2024-08-15").status_code == 401
    assert planes.manage("GET", planes.group_path(), token=altered).status_code == 401
    assert planes.data("GET", "dbs", token=altered).status_code == 401


def test_what_was_never_created_is_absent(planes):
    for path, code in ((planes.group_path(), "ResourceGroupNotFound"), (planes.account_path(), "ResourceNotFound")):
        reply = planes.manage("GET", path)
        assert (reply.status_code, reply.json()["error"]["code"]) == (404, code)
        planes.create_group()


def test_changes_in_the_data_plane_show_under_a_path_of_any_case(shop):
    path = f"{shop.account_path()}/sqlDatabases/shop/containers/carts".lower()
    assert ok(shop.manage("GET", path))["properties"]["resource"]["defaultTtl"] == 3600


def test_a_token_outlives_a_jump_of_the_clock(emulator, shop):
    # A client renews its token by its own clock, which does not move.
    token = shop.token(ADMIN)
    emulator.advance(90 * 24 * 3600)
    assert shop.manage("GET", shop.group_path(), token=token).status_code == 200
