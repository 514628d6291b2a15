//! Templates, roles and tokens from the command line, and what a data folder keeps of them.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Served, assert_fails, cosmolite, rest, stdout_of, text};

const TEMPLATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/template/main.json");

fn ttl_of(served: &Served, container: &str) -> Value {
    served.run(&["get", container]).parse::<Value>().unwrap()["defaultTtl"].take()
}

/// The status of a read of the container's items with a token of that principal.
fn read_as(served: &Served, principal: &str, container: &str) -> u16 {
    let token = served.run(&["token", principal]);
    let authorization = format!("authorization: type=aad&ver=1.0&sig={}", token.trim());
    let path = format!("/dbs/{}/docs", container.replace('/', "/colls/"));
    rest(served.port, "GET", &path, &[&authorization], "").unwrap().0
}

#[test]
fn a_template_is_a_seed_and_a_reset_returns_to_it() {
    let served = Served::start(&[
        "--seed",
        TEMPLATE,
        "--parameters",
        "ttl=60",
        "--parameters",
        "database=007",
    ]);
    served.run(&["ttl", "007/carts", "5"]);
    served.run(&["role", "unassign", "web"]);
    assert_eq!(
        (ttl_of(&served, "007/carts"), read_as(&served, "web", "007/carts")),
        (json!(5), 403)
    );
    served.run(&["reset"]);
    assert_eq!(
        (ttl_of(&served, "007/carts"), read_as(&served, "web", "007/carts")),
        (json!(60), 200)
    );
    assert_eq!(rest(served.port, "GET", "/dbs", &[], "").unwrap().0, 401);
}

#[test]
fn import_deploys_a_template_with_a_file_of_parameters_however_it_is_saved() {
    let (served, folder) = (Served::start(&[]), tempfile::tempdir().unwrap());
    let file = folder.path().join("a=b.json");
    let content = "\u{feff}{ // for tests\r\n \"parameters\": { \"TTL\": { \"value\": 90 }, } }";
    fs::write(&file, content.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(
        served.run(&["import", TEMPLATE, "-p", "ttl=1", "-p", text(&file)]),
        "Deployed 5 resources.\n"
    );
    assert_eq!(ttl_of(&served, "shop/sessions"), 90);

    assert_fails(&mut served.client(&["import", TEMPLATE, "-p", "tll=1"]), "no parameter 'tll'");
    assert_fails(
        &mut served.client(&["import", TEMPLATE, "-p", "ttl=soon"]),
        "expected an integer",
    );
    assert_fails(
        &mut served.client(&["import", TEMPLATE, "-p", TEMPLATE]),
        "a file of parameters looks like",
    );
}

#[test]
fn a_seed_that_cannot_be_deployed_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let seed = |name: &str, content: &str| {
        fs::write(folder.path().join(name), content).unwrap();
        cosmolite(&["--port", "0", "--seed", text(&folder.path().join(name))])
    };
    assert_fails(&mut seed("a.json", "{\n\"resources\": [\n}"), "a.json:3: this is not JSON");
    assert_fails(&mut seed("b.json", "[]"), "neither a seed folder nor a template");
    assert_fails(seed("main.bicep", "").env("PATH", folder.path()), "needs 'bicep' on the PATH");
    assert_fails(&mut cosmolite(&["--port", "0", "--parameters", "a=1"]), "needs a --seed");
    assert_fails(
        &mut cosmolite(&["--port", "0", "--seed", TEMPLATE, "--parameters", "ttl=0"]),
        "/containers/carts: ",
    );
}

#[test]
fn a_data_folder_keeps_the_account_and_the_roles_but_not_those_of_a_flag() {
    let folder = tempfile::tempdir().unwrap();
    let start =
        |more: &[&str]| Served::start(&[&["--data-path", text(folder.path())], more].concat());
    let served = start(&["--role", "guest=reader@shop/carts"]);
    served.run(&["import", TEMPLATE]);
    served.run(&["role", "define", "feeds", "readChangeFeed"]);
    served.run(&["role", "assign", "worker", "feeds", "shop/sessions"]);
    let reads = |served: &Served| {
        ["web", "guest", "worker"]
            .map(|it| ["shop/carts", "shop/sessions"].map(|at| read_as(served, it, at)))
    };
    assert_eq!(reads(&served), [[200, 200], [200, 403], [403, 200]]);
    let options = served.get("/_cosmolite/options");
    drop(served);

    let served = start(&[]);
    assert_eq!(reads(&served), [[200, 200], [403, 403], [403, 200]]);
    assert_eq!(
        (served.get("/_cosmolite/options"), &options["billing"]),
        (options.clone(), &json!("serverless"))
    );
    assert!(served.run(&["region"]).contains("West US") && served.run(&["role"]).contains("feeds"));
    drop(served);

    // A flag that has changed is a newer wish than the template's.
    assert_eq!(
        start(&["--consistency", "eventual"]).get("/_cosmolite/options")["consistency"],
        "Eventual"
    );
    start(&[]).run(&["reset", "--force"]);
    let served = start(&[]);
    assert_eq!(served.get("/")["writableLocations"][0]["name"], "South Central US");
    assert_eq!(served.get("/_cosmolite/options")["billing"], "provisioned");
    assert!(served.run(&["role"]).ends_with("No role is assigned.\n"));
}

#[test]
fn a_mistyped_role_is_refused_with_the_way_out() {
    for role in ["app", "app=owner", "=reader", "app=reader@", "app=reader@a/b/c"] {
        assert_fails(&mut cosmolite(&["--port", "0", "--role", role]), "--role");
    }
    let served = Served::start(&[]);
    assert_fails(&mut served.client(&["role", "assign", "app", "owner"]), "The roles are");
    assert_fails(
        &mut served.client(&["role", "define", "r", "write"]),
        "the actions are readMetadata",
    );
}

#[cfg(unix)]
#[test]
fn env_quotes_its_values_and_leaves_a_real_login_alone() {
    let (served, home) = (Served::start(&[]), tempfile::tempdir().unwrap());
    let folder = home.path().join("it's $HOME `x`");
    let print = |shell: &str| {
        stdout_of(
            served
                .client(&["env", "--shell", shell, "--cert-dir", text(&folder)])
                .env("HOME", home.path()),
        )
    };
    let script = print("bash") + "printf '%s\\n' \"$AZURE_CONFIG_DIR\" \"$ARM_METADATA_HOSTNAME\"";
    let printed = stdout_of(std::process::Command::new("sh").args(["-c", &script]));
    let own = folder.join(format!("azure-localhost-{}", served.port));
    assert_eq!(printed, format!("{}\nlocalhost:{}\n", own.display(), served.port));
    assert!(
        fs::read_to_string(own.join("roots.pem"))
            .unwrap()
            .starts_with(&stdout_of(&mut cosmolite(&["cert"])))
    );
    assert!(!home.path().join(".azure").exists());
    assert!(print("fish").contains(r"it\'s") && print("pwsh").contains("it''s"));
    assert!(print("cmd").contains("set \"ARM_USE_CLI=false\"\n"));
}

#[cfg(unix)]
#[test]
fn exec_gives_a_signed_in_folder_and_removes_it() {
    let script = "cat \"$AZURE_CONFIG_DIR/azureProfile.json\" >/dev/null && echo \"$AZURE_CONFIG_DIR $AZURE_CLIENT_ID\"";
    let printed = stdout_of(&mut cosmolite(&[
        "exec",
        "--azure",
        "--client-id",
        "web",
        "--",
        "sh",
        "-c",
        script,
    ]));
    let (folder, client) = printed.split_once(' ').unwrap();
    assert!(!std::path::Path::new(folder).exists());
    assert_eq!(client, stdout_of(&mut cosmolite(&["token", "web", "--principal-id"])));
}
