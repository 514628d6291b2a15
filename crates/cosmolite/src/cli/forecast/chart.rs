//! A line chart over the period, as SVG.

use html_escape::encode_quoted_attribute as escape;
use serde::Serialize;

use super::figures::count;

const WIDTH: f64 = 880.0;
const HEIGHT: f64 = 200.0;
const LEFT: f64 = 84.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 26.0;

#[derive(Serialize)]
pub(super) struct Chart {
    pub(super) title: String,
    pub(super) lines: Vec<Line>,
}

#[derive(Serialize)]
pub(super) struct Line {
    pub(super) name: String,
    /// Each value comes after its second.
    pub(super) points: Vec<(u32, f64)>,
}

/// The lines take the colours of `page.css` in their order.
pub(super) fn figure(Chart { title, lines }: &Chart, period: u32) -> String {
    let highest =
        lines.iter().flat_map(|line| &line.points).map(|(_, value)| *value).fold(1.0, f64::max);
    let step = round_step(highest / 4.0);
    let top = (highest / step).ceil() * step;
    let x = |second: f64| LEFT + (RIGHT - LEFT) * second / f64::from(period);
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value / top;
    let mut svg = String::new();
    for value in ticks(step, top) {
        let (y, label) = (y(value), if step < 1.0 { format!("{value:.1}") } else { count(value) });
        svg += &format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#);
        svg += &format!(r#"<text class="value" x="{}" y="{y:.1}">{label}</text>"#, LEFT - 8.0);
    }
    let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "m")];
    let (unit, name) =
        units.into_iter().find(|(unit, _)| f64::from(period) >= 3.0 * unit).unwrap_or((1.0, "s"));
    let length = f64::from(period) / unit;
    for time in ticks(round_step(length / 8.0).max(1.0), length) {
        let x = x(time * unit);
        svg +=
            &format!(r#"<text class="time" x="{x:.1}" y="{}">{time}{name}</text>"#, HEIGHT - 6.0);
    }
    let mut legend = String::new();
    for (index, line) in lines.iter().enumerate() {
        let point =
            |&(second, value): &(u32, f64)| format!("{:.1},{:.1} ", x(second.into()), y(value));
        let points: String = line.points.iter().map(point).collect();
        svg += &format!(r#"<polyline class="line-{index}" points="{points}"/>"#);
        legend += &format!(r#"<li class="line-{index}">{}</li>"#, escape(&line.name));
    }
    let title = escape(title);
    format!(
        "<figure><figcaption>{title}<ul>{legend}</ul></figcaption>\n\
         <svg role=\"img\" aria-label=\"{title}\" viewBox=\"0 0 {WIDTH} {HEIGHT}\">{svg}</svg></figure>\n"
    )
}

/// The lowest of 1, 2, 5, 10, 20 and so on that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|&it| it >= least).unwrap_or(10.0 * power)
}

fn ticks(step: f64, last: f64) -> impl Iterator<Item = f64> {
    (0..=(last / step + 1e-6) as u32).map(move |index| f64::from(index) * step)
}
