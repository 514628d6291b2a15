"""The Java package, and Java under `cosmolite exec`."""

import os
import shutil

import pytest
from support import assert_it_stops_with_its_parent, follow, needs, output_of, reachable_under_exec

pytestmark = [needs("java", "mvn"), pytest.mark.usefixtures("reader"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def probe(clone):
    package, classes = clone / "packages/java", clone / "classes"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    output_of("mvn", "--batch-mode", "compile", goal, "-Dmdep.outputFile=classpath", cwd=package)
    path = os.pathsep.join([str(classes), str(package / "target/classes"), (package / "classpath").read_text()])
    output_of("javac", "-cp", path, "-d", classes, clone / "tests/packages/java/Probe.java")
    return ["java", "-cp", path, "Probe"]


@pytest.mark.usefixtures("own_certificate")
def test_the_first_test_of_the_manual_and_the_controls(clone, tmp_path):
    """One run of Maven serves both, since it is slow to start."""
    tests = tmp_path / "src/test/java"
    shutil.copytree(clone / "tests/packages/java", tests, ignore=shutil.ignore_patterns("Probe.java"))
    output = follow("testing.md", "Java", tmp_path)
    assert "Tests run: 12, Failures: 0, Errors: 0, Skipped: 0" in output
    assert (tmp_path / "target/surefire-reports/CartTest.txt").exists()


def test_the_spring_boot_recipe(tmp_path, monkeypatch):
    # The recipe signs in by key. Should that break, Spring must not go on to look for a real identity.
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
    for name in [name for name in os.environ if name.startswith(("AZURE_CLIENT_", "AZURE_TENANT_"))]:
        monkeypatch.delenv(name)
    assert "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0" in follow("recipes.md", "Spring Boot", tmp_path)


def test_it_stops_when_its_parent_is_killed(probe):
    assert_it_stops_with_its_parent(*probe, "wait")


def make_store(file, certificate, kind, *options):
    file.parent.mkdir(parents=True, exist_ok=True)
    store = ["-keystore", file, "-storetype", kind, "-storepass", "a secret"]
    output_of("keytool", *options, "-importcert", "-noprompt", "-file", certificate, *store)


def test_exec_adds_to_the_roots_of_the_jdk(probe, other):
    assert reachable_under_exec(other.endpoint, *probe, "fetch") == ["trusted", "untrusted"]
    before = set(output_of(*probe, "roots").splitlines())
    assert before < set(output_of("cosmolite", "exec", "--", *probe, "roots").splitlines())


def test_exec_reads_a_jdk_whose_store_has_no_password(probe, other, monkeypatch, tmp_path):
    """That is the format since Java 18."""
    plain = ["-J-Dkeystore.pkcs12.certProtectionAlgorithm=NONE", "-J-Dkeystore.pkcs12.macAlgorithm=NONE"]
    make_store(tmp_path / "lib/security/cacerts", other.certificate_path, "PKCS12", *plain)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert reachable_under_exec(other.endpoint, *probe, "fetch") == ["trusted", "trusted"]


@pytest.mark.parametrize("kind", ["JKS", "PKCS12"])
def test_the_users_own_store_is_kept(probe, other, kind, monkeypatch, tmp_path):
    store = tmp_path / "my store"
    make_store(store, other.certificate_path, kind)
    options = f"-Djavax.net.ssl.trustStore='{store}' \"-Djavax.net.ssl.trustStorePassword=a secret\""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"{options} -Djavax.net.ssl.trustStoreType={kind}")
    assert output_of(*probe, "start", f"{other.endpoint}_cosmolite/health").split() == ["trusted", "trusted"]
    # The copy's own path has a space too.
    (tmp_path / "my files").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "my files"))
    assert reachable_under_exec(other.endpoint, *probe, "fetch") == ["trusted", "trusted"]
