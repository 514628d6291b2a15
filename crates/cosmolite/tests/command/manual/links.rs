//! Every link between the pages, and every mention of a page in the code, leads somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::root;

/// The text of each file that git does not ignore, by its path from the root. Looking paths up here
/// and not on the disk keeps out what a build has left, and tells case apart on every system.
struct Files(BTreeMap<String, String>);

impl Files {
    fn of_repository() -> Self {
        let mut walk = WalkBuilder::new(root());
        walk.hidden(false).parents(false).require_git(false);
        let entries = walk.filter_entry(|entry| entry.file_name() != ".git").build();
        let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
        let read = |path: PathBuf| {
            let name = path.strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/");
            (name, String::from_utf8(fs::read(&path).unwrap()).unwrap_or_default())
        };
        Self(paths.map(read).collect())
    }

    fn pages(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(path, _)| path.ends_with(".md"))
    }

    /// Whether a link from that file finds its file or folder, and its heading if it names one.
    fn resolves(&self, from: &str, link: &str) -> bool {
        let link = percent_decode_str(link).decode_utf8_lossy();
        let (relative, anchor) = link.split_once('#').unwrap_or((&link, ""));
        let Some(path) = join(from, relative) else { return false };
        match self.0.get(&path) {
            Some(text) => anchor.is_empty() || anchors(text).contains(anchor),
            None => {
                let folder = format!("{path}/");
                anchor.is_empty() && self.0.keys().any(|file| file.starts_with(&folder))
            }
        }
    }

    fn broken_links(&self) -> Vec<String> {
        let mut broken = Vec::new();
        for (page, text) in self.pages() {
            for event in parse(text) {
                if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) =
                    event
                    && !dest_url.contains(':')
                    && !self.resolves(page, &dest_url)
                {
                    broken.push(format!("{page}: {dest_url}"));
                }
            }
        }
        broken
    }

    /// The first group of the pattern is a path from the root.
    fn broken_mentions(&self, pattern: &str, is_searched: impl Fn(&str) -> bool) -> Vec<String> {
        let pattern = Regex::new(pattern).unwrap();
        let mut broken = Vec::new();
        for (file, text) in self.0.iter().filter(|(file, _)| is_searched(file)) {
            let paths = pattern.captures_iter(text).map(|found| found[1].to_owned());
            let dead = paths.filter(|path| !self.resolves("", path.trim_end_matches('.')));
            broken.extend(dead.map(|path| format!("{file}: {path}")));
        }
        broken
    }
}

fn parse(page: &str) -> Parser<'_> {
    Parser::new_ext(page, Options::ENABLE_TABLES)
}

/// It gives `None` for a path that leaves the repository.
fn join(from: &str, relative: &str) -> Option<String> {
    let mut names = Vec::from_iter(from.split('/'));
    if !relative.is_empty() {
        names.pop();
    }
    for name in relative.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &str) -> BTreeSet<String> {
    let (mut anchors, mut title) = (BTreeSet::new(), String::new());
    for event in parse(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => title.clear(),
            Event::Text(text) | Event::Code(text) => title.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let mut slug = title.to_lowercase().replace(' ', "-");
                slug.retain(|it| it.is_alphanumeric() || "-_".contains(it));
                let numbered = (1..).map(|number| format!("{slug}-{number}"));
                let free =
                    [slug.clone()].into_iter().chain(numbered).find(|it| !anchors.contains(it));
                anchors.extend(free);
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_relative_link_resolves() {
    let files = Files::of_repository();
    assert!(files.0.contains_key("README.md"), "the project's files were not found");
    let broken = files.broken_links();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_a_file_names_exists() {
    // The end of a URL is left out, since it names another project's page.
    let page = r"(?m)(?:^|[^\w/.-]|\.\./)((?:docs|certs)/[\w/-]+\.(?:md|png)(?:#[\w-]+)?)";
    let broken = Files::of_repository().broken_mentions(page, |_| true);
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_path_in_the_pages_for_contributors_exists() {
    let path = r"(?m)(?:^|`)((?:crates|scripts|tests|fuzz|\.ci)/[\w./-]+)";
    let is_for_contributors = |file: &str| {
        let is_in_the_code = ["crates/", "tests/", "fuzz/"].iter().any(|it| file.starts_with(it));
        file == "CONTRIBUTING.md" || (is_in_the_code && file.ends_with("README.md"))
    };
    let broken = Files::of_repository().broken_mentions(path, is_for_contributors);
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn only_the_broken_links_are_reported() {
    let target = "# The `a.b` page's end\n## Twice\n## Twice\n```sh\n# comment\n```";
    let sound = ["b.md", "b.md#the-ab-pages-end", "b.md#twice-1", "#own", "../guide/", "http://a"];
    let broken =
        ["c.md", "B.md", "b.md#own", "b.md#twice-2", "b.md#comment", "#twice", "../../guide"];
    let links: String =
        sound.iter().chain(&broken).map(|link| format!("[a\nb]({link}) ")).collect();
    let page = format!("# Own\n{links} `[code](none.md)`");
    let files = Files([("guide/a.md".into(), page), ("guide/b.md".into(), target.into())].into());
    assert_eq!(files.broken_links(), broken.map(|link| format!("guide/a.md: {link}")));
}
