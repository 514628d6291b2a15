//! The reference lists the routes that the control API has, and no others.

use std::collections::BTreeSet;

use regex::Regex;

use super::read;
use crate::fixture::{Served, rest};

/// A method, a path with `*` for each name or id, and the parameters of its query string.
type Route = (String, String, BTreeSet<String>);

fn listed() -> BTreeSet<Route> {
    let page = read("docs/configuration.md");
    let tables = page.split("\n\n").filter(|block| block.starts_with("| Route |"));
    let cells = tables.flat_map(str::lines).filter_map(|row| row.split('|').nth(1));
    let placeholder = Regex::new("[A-Z]+").unwrap();
    let route = |span: &str| {
        let (method, target) = span.split_once(' ').unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let names = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0.to_owned()));
        (method.to_owned(), placeholder.replace_all(path, "*").into_owned(), names.collect())
    };
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(route).collect()
}

/// The router is one `match`, which no request can enumerate. So this reads its arms, each of which
/// rustfmt starts on a line of its own.
fn routed() -> BTreeSet<Route> {
    let source = read("crates/server/src/frontend/control/mod.rs");
    let (_, arms) = source.split_once("match (head.method.as_str(), &segments[..]) {").unwrap();
    let (arms, _refusals) = arms.split_once("\n        (_, [name, ..])").unwrap();
    let shape = Regex::new(r"(?s)^(.+?), \[(.+?)\]\) => (.+)").unwrap();
    let parameter = Regex::new(r#"parameter\(query, ("\w+")\)"#).unwrap();
    let literals =
        |text: &str| Vec::from_iter(text.split('"').skip(1).step_by(2).map(String::from));
    let mut routes = BTreeSet::new();
    for arm in arms.split("\n        (").skip(1) {
        let parts = shape.captures(arm).unwrap_or_else(|| panic!("cannot read the arm ({arm}"));
        let mut paths = vec![Vec::new()];
        for segment in parts[2].split(", ") {
            let words = if segment.contains('"') { literals(segment) } else { vec!["*".into()] };
            let longer =
                |word: String| paths.iter().map(move |it| [it, &[word.clone()][..]].concat());
            paths = words.into_iter().flat_map(longer).collect();
        }
        let names = parameter.captures_iter(&parts[3]).flat_map(|found| literals(&found[1]));
        let names = BTreeSet::from_iter(names);
        let methods = literals(&parts[1]);
        assert!(!methods.is_empty(), "the arm ({arm} names no method");
        for method in methods {
            routes.extend(paths.iter().map(|path| (method.clone(), path.join("/"), names.clone())));
        }
    }
    routes
}

#[test]
fn the_routes_of_the_router_are_those_listed() {
    let (routed, listed) = (routed(), listed());
    let missing = Vec::from_iter(routed.difference(&listed));
    let extra = Vec::from_iter(listed.difference(&routed));
    assert!(routed == listed, "the manual lacks {missing:?}, and the router lacks {extra:?}");
}

#[test]
fn the_server_knows_the_listed_routes_and_no_other_method_on_their_paths() {
    let (served, listed) = (Served::start(&[]), listed());
    let send = |method, path: &str| {
        let path = format!("/_cosmolite/{}", path.replace('*', "1"));
        rest(served.port, method, &path, &[], "").unwrap()
    };
    let (_, unknown) = send("GET", "no-such-route");
    let paths = BTreeSet::from_iter(listed.iter().map(|(_, path, _)| path));
    for path in &paths {
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let (status, reply) = send(method, path);
            let is_listed = listed.iter().any(|route| route.0 == method && route.1 == **path);
            assert_eq!(status != 405 && reply != unknown, is_listed, "{method} {path}: {reply}");
        }
    }
    let (_, named) = unknown["message"].as_str().unwrap().split_once("the routes ").unwrap();
    let first_words = paths.iter().filter_map(|path| path.split('/').next());
    assert_eq!(BTreeSet::from_iter(named.trim_end_matches('.').split(", ")), first_words.collect());
}
