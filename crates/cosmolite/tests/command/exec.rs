use std::fs;
use std::io::{BufRead, BufReader, read_to_string};
use std::process::{Command, Stdio};

use cosmolite::AccountKey;
use rustix::process::{Pid, Signal, kill_process};

use crate::fixture::{BINARY, cosmolite, stdout_of};

/// In the script, `$0` is the binary.
fn exec(flags: &[&str], script: &str) -> Command {
    let mut command = cosmolite(&["exec"]);
    command.args(flags).args(["--", "sh", "-c", script, BINARY]);
    command
}

#[test]
fn the_command_is_told_where_the_emulator_is() {
    let script = r#"echo "$COSMOLITE_PORT $COSMOS_ENDPOINT $COSMOS_KEY $COSMOS_CONNECTION_STRING""#;
    let (output, key) = (stdout_of(&mut exec(&[], script)), AccountKey::default());
    let (port, key) = (output.split(' ').next().unwrap(), key.as_str());
    let url = format!("https://localhost:{port}/");
    assert_eq!(output, format!("{port} {url} {key} AccountEndpoint={url};AccountKey={key};\n"));
}

#[test]
fn subcommands_find_it_and_an_inner_one_has_its_own() {
    let flags = ["--key", "a2V5", "--clock-frozen", "--clock-start", "2030-01-01"];
    let script = r#""$0" exec "$0" clock advance 1d >/dev/null && "$0" clock"#;
    assert_eq!(stdout_of(&mut exec(&flags, script)), "2030-01-01T00:00:00Z (frozen)\n");
}

#[test]
fn it_leaves_the_data_of_the_environment_alone() {
    let folder = tempfile::tempdir().unwrap();
    stdout_of(exec(&[], "true").env("COSMOLITE_DATA_PATH", folder.path()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn node_keeps_the_roots_that_it_had() {
    let roots = tempfile::NamedTempFile::new().unwrap();
    fs::write(&roots, "theirs\n").unwrap();
    let mut command = exec(&[], r#"cat "$COSMOS_CERT_FILE" "$NODE_EXTRA_CA_CERTS""#);
    let pem = stdout_of(&mut cosmolite(&["cert"]));
    let output = stdout_of(command.env("NODE_EXTRA_CA_CERTS", roots.path()));
    assert_eq!(output, format!("{pem}{pem}theirs\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn go_and_dotnet_keep_the_roots_that_they_had() {
    let roots = tempfile::NamedTempFile::new().unwrap();
    fs::write(&roots, "theirs\n").unwrap();
    let mut command = exec(&[], r#"cat "$SSL_CERT_FILE""#);
    let pem = stdout_of(&mut cosmolite(&["cert"]));
    assert_eq!(stdout_of(command.env("SSL_CERT_FILE", roots.path())), format!("{pem}theirs\n"));
}

#[test]
fn a_java_trust_store_that_cannot_be_copied_stays_in_force() {
    for (options, cause) in [
        ("-Djavax.net.ssl.trustStoreType=Windows-ROOT", "of type Windows-ROOT"),
        ("-Djavax.net.ssl.trustStore=Cargo.toml", "neither JKS nor PKCS #12"),
        ("-Xss1m '-Djavax.net.ssl.trustStore=not here'", "cannot read not here"),
    ] {
        let mut command = exec(&[], r#"printf %s "$JAVA_TOOL_OPTIONS""#);
        let output = command.env("JAVA_TOOL_OPTIONS", options).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), options);
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn the_exit_status_is_passed_on_as_a_shell_would() {
    for (mut command, status) in [
        (exec(&[], "exit 3"), 3),
        (exec(&[], "kill -KILL $$"), 137),
        (cosmolite(&["exec", "./absent"]), 127),
        (cosmolite(&["exec", "./Cargo.toml"]), 126),
    ] {
        assert_eq!(command.output().unwrap().status.code(), Some(status), "{command:?}");
    }
}

#[test]
fn a_signal_reaches_the_command_while_the_emulator_still_serves() {
    let script = r#"trap '"$0" clock; exit 7' INT TERM; echo ready; while :; do sleep 0.1; done"#;
    for signal in [Signal::INT, Signal::TERM] {
        let mut command = exec(&[], script);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(read_to_string(output).unwrap().ends_with("(running)\n"));
        assert_eq!(child.wait().unwrap().code(), Some(7));
    }
}
