//! Holds every crate to its layers.
//!
//! The table in a `lib.rs`, `main.rs` or `mod.rs` lists that module's children, lowest layer first.
//! A child may import only from the rows above its own. So the map and the rule are one text.
#![cfg(test)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn no_module_imports_from_a_layer_above_it() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut faults = Vec::new();
    for source in fs::read_dir(crates).unwrap().map(|entry| entry.unwrap().path().join("src")) {
        let read = |path: PathBuf| {
            let module = path.strip_prefix(&source).unwrap().with_extension("");
            let names = module.iter().map(|name| name.to_str().unwrap().to_owned());
            let names = names.filter(|name| name != "mod" && name != "lib");
            (names.collect::<Vec<_>>().join("::"), fs::read_to_string(path).unwrap())
        };
        let modules: BTreeMap<_, _> = rust_files(&source).into_iter().map(read).collect();
        faults.extend(
            layers(&modules[""]).is_empty().then(|| format!("{} has no table", source.display())),
        );
        faults.extend(check(&modules).iter().map(|fault| format!("{}: {fault}", source.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let root = "//! | `low` | |\n//! | `left`, `right` | |\nmod low;\nmod left;\nmod right;\n\
                pub use left::{Name, Other as Renamed};";
    let faults = |module: &str, text: &str| {
        check(&BTreeMap::from(
            [("", root), (module, text)].map(|(it, text)| (it.into(), text.into())),
        ))
    };
    for (module, text) in [
        ("low", "use crate::left::Name;"),
        ("low", "use crate::{low::Own, Renamed};"),
        ("low::inner", "fn f() { super::super::right::g() }"),
        ("left", "use super::right;"),
    ] {
        assert_eq!(faults(module, text).len(), 1, "{text}");
    }
    assert!(faults("left", "use crate::{Name, low::{A, B}}; // crate::right").is_empty());
    assert_eq!(
        check(&BTreeMap::from([(String::new(), format!("{root}\nmod unlisted;"))])).len(),
        1
    );
}

/// `modules` has each module's source, by its path from the crate's root.
fn check(modules: &BTreeMap<String, String>) -> Vec<String> {
    let mut faults = Vec::new();
    for (parent, parent_source) in modules {
        let (layers, parent) = (layers(parent_source), segments(parent));
        if layers.is_empty() {
            continue;
        }
        let parent_code = code(parent_source);
        let declared =
            parent_code.lines().filter_map(|line| line.strip_suffix(';')?.rsplit_once("mod "));
        let unlisted = declared.filter(|(_, child)| !layers.contains_key(child));
        faults.extend(unlisted.map(|(_, child)| format!("{child} is not in its parent's table")));
        for (module, source) in modules {
            let path = segments(module);
            let Some(child) = path.strip_prefix(&parent[..]).and_then(<[_]>::first) else {
                continue;
            };
            let Some(own_layer) = layers.get(child) else { continue };
            for import in imports(&path, &code(source)) {
                let name = import.strip_prefix(&parent[..]).and_then(<[_]>::first);
                let sibling = name.and_then(|name| home_of(name, &parent_code, &layers));
                if sibling.is_some_and(|it| it != *child && layers[it] >= *own_layer) {
                    faults.push(format!("{module} imports {}", import.join("::")));
                }
            }
        }
    }
    faults
}

/// The row of each module in the table.
fn layers(source: &str) -> BTreeMap<&str, usize> {
    let cells = source.lines().filter_map(|line| line.strip_prefix("//! | `")?.split_once('|'));
    cells
        .enumerate()
        .flat_map(|(row, (cell, _))| cell.split('`').step_by(2).map(move |name| (name.trim(), row)))
        .filter(|(name, _)| !name.is_empty())
        .collect()
}

/// The child that a name in its parent stands for, or that the parent takes it from.
fn home_of<'a>(name: &'a str, parent: &'a str, layers: &BTreeMap<&str, usize>) -> Option<&'a str> {
    if layers.contains_key(name) {
        return Some(name);
    }
    let used: Vec<_> = parent.split("use ").skip(1).flat_map(|rest| expand(rest).0).collect();
    let ending_in = |last| used.iter().find(|path| path.last() == Some(&last));
    let path = ending_in(name).or_else(|| ending_in("*"))?;
    path.iter()
        .copied()
        .find(|it| !["self", "crate"].contains(it))
        .filter(|it| layers.contains_key(it))
}

/// Every path in the code that starts at `crate` or `super`, as it goes from the crate's root.
fn imports<'a>(module: &[&'a str], code: &'a str) -> Vec<Vec<&'a str>> {
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let paths = starts
        .filter(|(at, _)| !code[..*at].ends_with("::"))
        .flat_map(|(at, _)| expand(&code[at..]).0);
    let from_root =
        |path: Vec<&'a str>| match path.iter().take_while(|name| **name == "super").count() {
            0 => path[1..].to_vec(),
            up => [&module[..module.len().saturating_sub(up)], &path[up..]].concat(),
        };
    paths.map(from_root).collect()
}

/// Reads `a::{b, c::d as e}` as `a::b` and `a::c::e`. Also returns the text after it.
fn expand(text: &str) -> (Vec<Vec<&str>>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        loop {
            let (paths, after) = expand(rest);
            all.extend(paths);
            match after.trim_start().split_at(1) {
                (",", more) => rest = more,
                (_, after_group) => return (all, after_group),
            }
        }
    }
    let (name, rest) = text
        .split_at(text.find(|it: char| !it.is_alphanumeric() && !"_*".contains(it)).unwrap_or(0));
    match (rest.strip_prefix("::"), rest.strip_prefix(" as ")) {
        (Some(rest), _) => {
            let (paths, rest) = expand(rest);
            (paths.into_iter().map(|path| [vec![name], path].concat()).collect(), rest)
        }
        (_, Some(rest)) => expand(rest),
        _ => (vec![vec![name]], rest),
    }
}

/// The source without its comments and its unit tests.
fn code(source: &str) -> String {
    let lines =
        source.lines().take_while(|line| *line != "mod tests {" && *line != "#![cfg(test)]");
    let lines = lines.filter(|line| *line != "mod tests;");
    lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

fn segments(module: &str) -> Vec<&str> {
    module.split("::").filter(|name| !name.is_empty()).collect()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}
