//! The report as one page, which runs no script and loads nothing.

use html_escape::encode_quoted_attribute as escape;

use super::chart;
use super::choice::{Choices, Forecast};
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
    let charts = summary::charts(forecast, choices);
    let charts = charts.map(|it| chart::figure(&it, forecast.period)).concat();
    format!(
        "<section>\n{name}\n<dl>{facts}</dl>\n<div class=\"table\"><table><tr>{headings}</tr>\n{rows}</table></div>\n\
         <ul>{notes}</ul>\n{charts}</section>\n"
    )
}
