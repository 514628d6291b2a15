use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use cosmolite::AccountKey;
use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_cosmolite");

pub(crate) fn cosmolite(args: &[&str]) -> Command {
    let mut command = isolated(BINARY);
    command.args(args);
    command
}

/// Keeps the developer's own settings and certificate out of the test.
pub(crate) fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("COSMOLITE_") {
            command.env_remove(name);
        }
    }
    command.env("COSMOLITE_CERT_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("certificate"));
    command
}

#[track_caller]
pub(crate) fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn assert_fails(command: &mut Command, words: &str) {
    // A server that starts when it should not then stops at once, and the test does not hang.
    let output = command.env("COSMOLITE_STOP_WITH_STDIN", "1").output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {output:?}");
    assert!(error.starts_with("error: ") && error.contains(words), "{command:?}: {error}");
}

pub(crate) const KEY_A: &str = r#"x-ms-documentdb-partitionkey: ["a"]"#;

/// One request to the REST or the control API. `None` if no whole reply came.
pub(crate) fn rest(
    port: u16,
    method: &str,
    path: &str,
    headers: &[&str],
    body: &str,
) -> Option<(u16, Value)> {
    let (key, date) =
        (AccountKey::default(), DateTime::<Utc>::from(SystemTime::now()).to_rfc2822());
    let authorization = match path.starts_with("/_cosmolite/") {
        true => format!("Bearer {}", key.as_str()),
        false => key.authorization(&method.parse().unwrap(), path, &date).unwrap(),
    };
    let own = format!("authorization: {authorization}");
    let own = headers.iter().all(|it| !it.starts_with("authorization:")).then_some(own.as_str());
    let headers: String =
        headers.iter().copied().chain(own).map(|header| format!("{header}\r\n")).collect();
    let request = format!(
        "{method} {path} HTTP/1.0\r\nx-ms-date: {date}\r\n\
         x-ms-version: 2020-07-15\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut socket, mut reply) = (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
    socket.write_all(request.as_bytes()).and_then(|()| socket.read_to_string(&mut reply)).ok()?;
    let (head, body) = reply.split_once("\r\n\r\n")?;
    Some((
        head.split(' ').nth(1)?.parse().ok()?,
        if body.is_empty() { Value::Null } else { body.parse().ok()? },
    ))
}

pub(crate) fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A serving process, killed when dropped.
pub(crate) struct Served {
    pub(crate) child: Child,
    pub(crate) banner: Vec<String>,
    pub(crate) port: u16,
}

impl Served {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::spawn(&mut cosmolite(args))
    }

    pub(crate) fn spawn(command: &mut Command) -> Self {
        let command = command.env("COSMOLITE_PORT", "0");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut banner = Vec::<String>::new();
        while !banner.last().is_some_and(|line| line.starts_with("Explorer: ")) {
            banner.push(lines.next().unwrap().unwrap());
        }
        let port = banner[0].rsplit(':').next().unwrap().trim_end_matches('/').parse().unwrap();
        Self { child, banner, port }
    }

    /// A subcommand aimed at this server.
    pub(crate) fn client(&self, args: &[&str]) -> Command {
        let mut command = cosmolite(args);
        command.args(["--port", &self.port.to_string()]);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> String {
        stdout_of(&mut self.client(args))
    }

    pub(crate) fn connect(&self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.port)).unwrap()
    }

    /// Creates a resource. An item has the partition key `a`.
    #[track_caller]
    pub(crate) fn create(&self, feed: &str, body: &str) {
        let (status, reply) = rest(self.port, "POST", feed, &[KEY_A], body).unwrap();
        assert_eq!(status, 201, "{reply}");
    }

    /// The body of a request that must succeed.
    #[track_caller]
    pub(crate) fn call(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Value {
        let (status, reply) = rest(self.port, method, path, headers, body).unwrap();
        assert!(status < 400, "{method} {path}: {reply}");
        reply
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        self.call("GET", path, &[], "")
    }

    /// Stops one that was started with `--stop-with-stdin`, and gives its exit status and its log.
    pub(crate) fn stop(mut self) -> Output {
        drop(self.child.stdin.take());
        let mut stderr = Vec::new();
        self.child.stderr.take().unwrap().read_to_end(&mut stderr).unwrap();
        Output { status: self.child.wait().unwrap(), stdout: Vec::new(), stderr }
    }

    /// Waits for the next line of the log.
    pub(crate) fn log_line(&mut self) -> String {
        BufReader::new(self.child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// A server with a frozen clock, and `count` orders of three customers in `shop/orders`.
pub(crate) fn shop(count: usize, create_flags: &[&str]) -> Served {
    let served = Served::start(&["--clock-frozen", "--clock-start", "2030-01-01"]);
    served
        .run(&[&["create", "shop/orders", "--partition-key", "/customer"], create_flags].concat());
    let order = |n| {
        let customer = ["ann", "bob", "zoë"][n % 3];
        format!(
            r#"{{"id":"{n}","customer":"{customer}","n":{n},"gift wrap":{},"tags":["t{n}"]}}"#,
            n == 7
        )
    };
    let orders: Vec<_> = (0..count).map(order).collect();
    served.call("POST", "/_cosmolite/items/shop/orders", &[], &orders.join("\n"));
    served
}
