//! Runs the examples of the reference pages against the real binary.

use std::path::Path;
use std::{env, fs};

use cosmolite::AccountKey;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::{Value, json};

use super::read;
use crate::fixture::*;

/// The first page creates the container that the SQL of all of them reads.
const PAGES: [&str; 7] =
    ["queries", "functions", "scripts", "limits", "configuration", "compatibility", "glossary"];
const PRODUCTS: &str = "/dbs/shop/colls/products";

/// The language and the text of each block of code.
fn blocks(page: &str) -> Vec<(String, String)> {
    let page = read(&format!("docs/{page}.md"));
    let events = Vec::from_iter(Parser::new(&page));
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Event::Text(text)] => {
            Some((language.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn run_shell(served: &Served, script: &str) {
    let (folder, port) = (tempfile::tempdir().unwrap(), served.port.to_string());
    // Every case of `compare` has a test already, and together they take many seconds.
    fs::write(folder.path().join("cosmolite.toml"), "[compare]\nonly = 'If-Match'").unwrap();
    let binaries = Path::new(BINARY).parent().unwrap().display();
    stdout_of(
        isolated("sh")
            .args(["-ec", &script.replace("8081", &port)])
            .current_dir(&folder)
            .env("PATH", format!("{binaries}:{}", env::var("PATH").unwrap()))
            .env("no_proxy", "localhost")
            .env("COSMOLITE_PORT", &port)
            .env("COSMOLITE_CONNECTION_STRING", &served.banner[1]["Connection string: ".len()..])
            .env("COSMOS_KEY", AccountKey::default().as_str()),
    );
}

/// The rows, or the JSON with which the message of a refusal starts.
fn answer(served: &Served, query: &str) -> Value {
    let headers = ["content-type: application/query+json", "x-cosmolite-merge-ranges: true"];
    let body = json!({ "query": query }).to_string();
    let (_, reply) =
        rest(served.port, "POST", &format!("{PRODUCTS}/docs"), &headers, &body).unwrap();
    let Some(message) = reply["message"].as_str() else { return reply["Documents"].clone() };
    message.lines().next().unwrap().trim_start_matches("Message: ").parse().unwrap()
}

#[test]
fn the_shell_examples_run_and_each_query_gives_the_result_that_follows_it() {
    let served = Served::start(&[]);
    let blocks = PAGES.map(blocks).concat();
    for (index, (language, text)) in blocks.iter().enumerate() {
        match language.as_str() {
            "sh" => run_shell(&served, text),
            "sql" => {
                let result = blocks.get(index + 1).filter(|(language, _)| language == "json");
                let (_, result) = result.unwrap_or_else(|| panic!("no result follows {text}"));
                assert_eq!(answer(&served, text), result.parse::<Value>().unwrap(), "{text}");
            }
            // The next test runs the JavaScript, and the Python SDK's suite runs the Python.
            "js" | "python" | "json" | "text" => {}
            _ => panic!("nothing runs this block of '{language}': {text}"),
        }
    }
    assert_eq!(served.get(&format!("{PRODUCTS}/docs"))["_count"], 3);
    assert_eq!(served.get("/_cosmolite/clock")["frozen"], true);
}

#[test]
fn the_example_of_the_javascript_query_api_runs() {
    let served = Served::start(&[]);
    served.run(&["create", "shop/products", "--partition-key", "/pk"]);
    for (id, n) in [("third", 3), ("first", 1), ("second", 2)] {
        let item = json!({ "id": id, "pk": "a", "n": n });
        served.create(&format!("{PRODUCTS}/docs"), &item.to_string());
    }
    let (_, body) = blocks("scripts").into_iter().find(|(language, _)| language == "js").unwrap();
    served.create(&format!("{PRODUCTS}/sprocs"), &json!({ "id": "p", "body": body }).to_string());
    let ids = served.call("POST", &format!("{PRODUCTS}/sprocs/p"), &[KEY_A], "[]");
    assert_eq!(ids, json!(["second", "third"]));
}
