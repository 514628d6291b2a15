"""The image's entry point as a plain process, on loopback and under a temporary root."""

import json
import os
import re
import socket
import ssl
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPSConnection

import pytest
from azure.cosmos import CosmosClient
from azure.cosmos.exceptions import CosmosHttpResponseError
from support import output_of

WELL_KNOWN_KEY = "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw=="
OTHER_KEY = "b3RoZXIga2V5"
PEM_FILE = "tmp/cosmos/appdata/.system/profiles/Client/AppData/Local/CosmosDBEmulator/emulator.pem"
CLASSIC = "AZURE_COSMOS_EMULATOR_"


class Container:
    def __init__(self, process, root):
        self.process, self.root, self.log = process, root, ""
        while "Started" not in self.log:
            line = process.stdout.readline().decode()
            assert line, self.log
            self.log += line
        self.ports = {label: int(port) for label, port in re.findall(r"(\w+): https?://localhost:(\d+)", self.log)}
        self.port = self.ports["on"]

    def get(self, path, *, port=None, tls=False, **headers):
        """Over TLS, the certificate file is the only trust anchor."""
        port = port or self.port
        connection = (
            HTTPSConnection("localhost", port, context=self.trust()) if tls else HTTPConnection("localhost", port)
        )
        with closing(connection):
            connection.request("GET", path, headers=headers)
            reply = connection.getresponse()
            reply.text = reply.read().decode()
        return reply

    def trust(self):
        return ssl.create_default_context(cafile=self.root / PEM_FILE)

    def advertised(self, **options):
        return json.loads(self.get("/", **options).text)["writableLocations"][0]["databaseAccountEndpoint"]

    def client(self, key=WELL_KNOWN_KEY):
        return CosmosClient(f"http://localhost:{self.port}", key)

    def stop(self):
        self.process.terminate()
        assert self.process.wait() == 0


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*flags, **variables):
            command = [os.environ["COSMOLITE_BIN"], "container", "--root", tmp_path, *flags]
            environment = {"HOME": tmp_path, "PORT": "0", "HEALTH_PORT": "0", "EXPLORER_PORT": "0", **variables}
            process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            stack.enter_context(process)
            stack.callback(process.kill)
            return Container(process, tmp_path)

        yield start


def classic(**variables):
    return {CLASSIC + name: value for name, value in variables.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize(("protocol", "scheme"), [("", "http"), ("HTTPS", "https"), ("https-insecure", "https")])
def test_the_log_ends_with_the_lines_that_clients_wait_for(start, protocol, scheme):
    container = start(PROTOCOL=protocol)
    assert container.log.endswith(
        f"\nNow listening on: {scheme}://localhost:{container.port}\n"
        "System is now fully ready to accept requests\nStarted\r\n"
    )


def test_one_port_serves_both_schemes_and_advertises_what_was_dialled(start):
    container = start(**classic(IP_ADDRESS_OVERRIDE="192.0.2.7"))
    assert container.advertised() == f"http://localhost:{container.port}/"
    assert container.advertised(tls=True, host="mapped:49153") == "https://mapped:49153/"


def test_unsigned_probes_are_answered_and_data_is_not(start):
    container = start()
    for path in ["/alive", "/ready", "/status", "/health"]:
        assert container.get(path, port=container.ports["Health"]).status == 200
    for path in ["/", "/_explorer/index.html", "/_explorer/emulator.pem"]:
        assert container.get(path, tls=True).status == 200
    assert container.get("/_explorer/emulator.pem").text == (container.root / PEM_FILE).read_text()
    assert container.get("/dbs").status == 401
    assert container.get("/", authorization="wrong").status == 401


def test_the_explorers_port_leads_a_browser_to_it(start):
    container = start()
    reply = container.get("/", port=container.ports["Explorer"], accept="text/html,application/xhtml+xml")
    assert container.get(reply.getheader("location"), port=container.ports["Explorer"]).status == 200
    container.stop()
    assert "Explorer" not in start(ENABLE_EXPLORER="False").ports


def test_a_flag_wins_over_a_variable_and_a_port_may_be_named_twice(start):
    port = str(free_port())
    container = start("--port", port, PORT="1", HEALTH_PORT=port)
    assert container.port == int(port)
    assert container.get("/ready").status == 200


def test_the_certificate_names_the_container_and_outlives_a_restart(start):
    variables = {"HOSTNAME": "cosmos", **classic(IP_ADDRESS_OVERRIDE="192.0.2.7", ARGS="/alternativenames=a.test,b")}
    first = start(**variables)
    for name in ["localhost", "127.0.0.1", "cosmos", "192.0.2.7", "a.test", "b"]:
        with socket.create_connection(("127.0.0.1", first.port)) as plain:
            first.trust().wrap_socket(plain, server_hostname=name).close()
    pem = (first.root / PEM_FILE).read_text()
    first.stop()
    assert start(**variables).get("/_explorer/emulator.pem").text == pem


def test_a_pfx_with_a_password_is_served(start, tmp_path):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    output_of("openssl", "req", "-x509", "-nodes", *subject, "-keyout", "key", "-out", "pem", cwd=tmp_path)
    export = ["-export", "-passout", "pass:secret", "-out", "pfx"]
    output_of("openssl", "pkcs12", "-inkey", "key", "-in", "pem", *export, cwd=tmp_path)
    container = start(PROTOCOL="https", CERT_PATH=tmp_path / "pfx", CERT_SECRET="secret")
    assert (tmp_path / PEM_FILE).read_text() == (tmp_path / "pem").read_text()
    assert container.get("/", tls=True).status == 200


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, "data"),
        (classic(ENABLE_DATA_PERSISTENCE="True"), "tmp/cosmos/appdata"),
        (classic(ENABLE_DATA_PERSISTENCE="False"), None),
    ],
)
def test_volumes_persist(start, tmp_path, variables, folder):
    first = start(**variables)
    first.client().create_database("kept")
    first.stop()
    assert [found["id"] for found in start(**variables).client().list_databases()] == (["kept"] if folder else [])
    assert [str(store.parent.relative_to(tmp_path)) for store in tmp_path.rglob("*.redb")] == (
        [folder] if folder else []
    )


@pytest.mark.parametrize("variable", ["KEY_FILE", f"{CLASSIC}KEY", f"{CLASSIC}ARGS"])
def test_the_key_can_be_set(start, tmp_path, variable):
    (tmp_path / "key").write_text(f"{OTHER_KEY}\n")
    values = {"KEY_FILE": tmp_path / "key", **classic(KEY=OTHER_KEY, ARGS=f"/NoUI /Key={OTHER_KEY}")}
    container = start(**{variable: values[variable]})
    assert list(container.client(OTHER_KEY).list_databases()) == []
    with pytest.raises(CosmosHttpResponseError):
        container.client()


def test_junk_does_not_stop_the_start(start):
    junk = classic(PARTITION_COUNT="None", KEY="?", ENABLE_DATA_PERSISTENCE="x", IP_ADDRESS_OVERRIDE="a b", ARGS="=")
    container = start(HOSTNAME="123456789012", PROTOCOL="ftp", ENABLE_INIT_DATA="true", **junk)
    assert f"ignoring {CLASSIC}KEY" in container.log
    assert list(container.client().list_databases()) == []


def test_the_vnext_flags_are_taken_beside_our_own(start, tmp_path):
    flags = (
        "--protocol https --enable-explorer false --explorer-protocol http --log-level quiet --enable-telemetry false "
        "--enable-otlp --enable-console true --query-buffer-size 4096 --default-consistency-level eventual --throttle "
        "--verbose true --gateway-engine x --change-stream-retention-size-mb 64 --enable-package-update false"
    )
    container = start(*flags.split(), "--data-path", tmp_path / "elsewhere")
    assert json.loads(container.get("/").text)["userConsistencyPolicy"]["defaultConsistencyLevel"] == "Eventual"
    assert json.loads(container.get("/_cosmolite/settings", authorization=f"Bearer {WELL_KNOWN_KEY}").text)["throttle"]
    assert list((tmp_path / "elsewhere").glob("*.redb"))


def test_init_scripts_create_databases_containers_and_items(start, tmp_path):
    (tmp_path / "init").mkdir()
    (tmp_path / "init/01-shop.csh").write_text(
        "\ufeff# The shop\r\nmkdb shop; mkcon lamps /maker --database=shop -scale manual -ru=500\r\n", encoding="utf-8"
    )
    (tmp_path / "init/02-lamps.csh").write_text(
        """cd shop
        mkitem -container lamps '{"id": "1", "maker": "o''neil # 1;"}'
        cd lamps
        mkitem --force [{"id": "2"},
                        {"id": "3"}]
        echo "The lamps are in."
        """
    )
    container = start(ENABLE_INIT_DATA="true")
    lamps = container.client().get_database_client("shop").get_container_client("lamps")
    assert [item.get("maker") for item in lamps.read_all_items()] == ["o'neil # 1;", None, None]
    assert lamps.get_throughput().offer_throughput == 500


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("rmdb shop", "does not run 'rmdb'"),
        ('query "SELECT * FROM c"', "give --database"),
        ("mkcon c /pk", "give --database"),
        ("mkdb $name", "variables"),
        ("echo '{}' | mkitem", "pipes"),
        ("mkdb other --colour red", "does not take 'colour'"),
        ("mkdb 'other", "never closed"),
    ],
)
def test_what_an_init_script_cannot_do_is_refused_by_name(start, tmp_path, command, words):
    (tmp_path / "a.csh").write_text(f"mkdb shop\n{command}\n")
    with pytest.raises(AssertionError, match=f"a.csh:2: .*{words}"):
        start("--enable-init-data", "true", "--init-path", tmp_path)


@pytest.mark.parametrize(("flags", "level"), [([], "Strong"), (["--consistency", "session"], "Session")])
def test_the_classic_consistency_applies_unless_a_flag_names_one(start, flags, level):
    account = json.loads(start(*flags, **classic(ARGS="/NoUI /consistency=strong")).get("/").text)
    assert account["userConsistencyPolicy"]["defaultConsistencyLevel"] == level


@pytest.mark.parametrize(
    ("given", "advertised"),
    [("cosmos", "http://cosmos:{}/"), ("cosmos:1", "http://cosmos:1/"), ("https://cosmos", "https://cosmos/")],
)
def test_the_gateway_endpoint_overrides_what_is_advertised(start, given, advertised):
    port = free_port()
    assert start(PORT=str(port), GATEWAY_PUBLIC_ENDPOINT=given).advertised() == advertised.format(port)


def test_a_taken_health_port_names_the_way_out(start):
    with socket.create_server(("127.0.0.1", 0)) as holder, pytest.raises(AssertionError, match="--health-port"):
        start(HEALTH_PORT=str(holder.getsockname()[1]))


def test_the_plain_command_takes_no_generic_variable_and_answers_no_probe():
    probe = 'curl --silent --noproxy "*" --cacert "$COSMOS_CERT_FILE" "$COSMOS_ENDPOINT"'
    environment = {**os.environ, "CERT_PATH": "absent"}
    assert "Unauthorized" in output_of(os.environ["COSMOLITE_BIN"], "exec", "sh", "-c", probe, env=environment)
