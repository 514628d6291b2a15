//! The report as one page, which runs no script and loads nothing.

use html_escape::encode_quoted_attribute as escape;

use super::chart::{self, Line};
use super::choice::{Choices, Forecast};
use super::figures;
use super::outcome::{Outcome, Point};
use super::summary::{self, CAVEAT, HEADINGS};

const STYLE: &str = include_str!("page.css");

pub(super) fn page(forecast: &Forecast<'_>) -> String {
    let (title, recommendation) = (summary::title(forecast), summary::recommendation(forecast));
    let (title, recommendation, caveat) = (escape(&title), escape(&recommendation), escape(CAVEAT));
    let sections: String = forecast.containers.iter().map(|it| section(forecast, it)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{STYLE}</style>
<main>
<h1>{title}</h1>
<p class="recommendation">{recommendation}</p>
<p class="caveat">{caveat}</p>
{sections}</main>
</html>
"#
    )
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escape(text))
}

fn section(forecast: &Forecast<'_>, choices: &Choices<'_>) -> String {
    let name = element("h2", &choices.model.container.name);
    let facts = summary::facts(forecast, choices)
        .map(|[label, text]| element("dt", &label) + &element("dd", &text));
    let facts = facts.concat();
    let headings = HEADINGS.map(|heading| element("th", heading)).concat();
    let row = |cells: [String; HEADINGS.len()]| {
        format!("<tr>{}</tr>\n", cells.map(|it| element("td", &it)).concat())
    };
    let rows: String = summary::rows(choices).into_iter().map(row).collect();
    let notes: String =
        summary::notes(forecast, choices).iter().map(|it| element("li", it)).collect();
    let charts = charts(forecast, choices);
    format!(
        "<section>\n{name}\n<dl>{facts}</dl>\n<div class=\"table\"><table><tr>{headings}</tr>\n{rows}</table></div>\n\
         <ul>{notes}</ul>\n{charts}</section>\n"
    )
}

fn charts(forecast: &Forecast<'_>, choices: &Choices<'_>) -> String {
    let line = |name: &str, outcome: &Outcome, value: &dyn Fn(&Point) -> f64| Line {
        name: name.to_owned(),
        points: outcome.points.iter().map(|point| (point.end, value(point))).collect(),
    };
    let modes: Vec<_> = summary::modes(choices)
        .into_iter()
        .filter_map(|(name, it)| Some((name, it.ok()?)))
        .collect();
    let by_mode = |value: &dyn Fn(&Point) -> f64| {
        Vec::from_iter(modes.iter().map(|(name, it)| line(name, it, value)))
    };
    let (unit, unit_name) =
        figures::byte_unit(modes.iter().map(|(_, it)| it.peak_bytes).max().unwrap_or(0) as f64);
    let shown = choices.given.as_ref().unwrap_or(forecast.chosen(choices));
    let given = if choices.given.is_some() { "given " } else { "" };
    let load = vec![
        line("requests", shown, &|point| point.request_ru),
        line("with the purge", shown, &|point| point.total_ru),
        line("throughput", shown, &|point| point.throughput),
    ];
    [
        (format!("RU/s under {given}{}", summary::kind(shown.sizing)), load),
        ("Expired items that wait for the purge".to_owned(), by_mode(&|point| point.backlog)),
        (format!("Stored size in {unit_name}"), by_mode(&|point| point.bytes / unit)),
    ]
    .map(|(title, lines)| chart::figure(&title, forecast.period, &lines))
    .concat()
}
