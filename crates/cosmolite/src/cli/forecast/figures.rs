//! Numbers as people read them.

use crate::cli::time;

/// Rounded to a whole number, with commas between thousands.
pub(super) fn count(number: impl Into<f64>) -> String {
    indicatif::HumanCount(number.into().round() as u64).to_string()
}

/// Small amounts keep enough digits to be told apart.
pub(super) fn money(amount: f64) -> String {
    if amount > 0.0 && amount < 0.1 {
        return format!("{amount:.4}");
    }
    let cents = (amount * 100.0).round();
    format!("{}.{:02}", count((cents / 100.0).floor()), cents % 100.0)
}

pub(super) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.005 {
        "under 1%".to_owned()
    } else {
        format!("{:.0}%", share * 100.0)
    }
}

/// In units of 1,024, as the service counts them.
pub(super) fn bytes(size: f64) -> String {
    let (unit, name) = byte_unit(size);
    format!("{:.1} {name}", size / unit)
}

pub(super) fn byte_unit(size: f64) -> (f64, &'static str) {
    let power = ((size.log2() / 10.0) as usize).clamp(1, 4);
    (1024_f64.powi(power as i32), ["KB", "MB", "GB", "TB"][power - 1])
}

/// In its two largest units, such as `3d4h`.
pub(super) fn wait(seconds: f64) -> String {
    let unit = match seconds {
        86_400.0.. => 3600.0,
        3600.0.. => 60.0,
        _ => 1.0,
    };
    time::format_duration(((seconds / unit).round() * unit) as u32)
}

/// In words if it is a whole number of days or hours.
pub(super) fn period(seconds: u32) -> String {
    let whole =
        [(86_400, "day"), (3600, "hour")].into_iter().find(|it| seconds.is_multiple_of(it.0));
    match whole {
        Some((unit, name)) if seconds == unit => format!("1 {name}"),
        Some((unit, name)) => format!("{} {name}s", count(seconds / unit)),
        None => time::format_duration(seconds),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_for_reading() {
        assert_eq!(
            [0.0, 0.01234, 9.999, 1234.05].map(money),
            ["0.00", "0.0123", "10.00", "1,234.05"]
        );
        assert_eq!([0.0, 1536.0, 3e9].map(bytes), ["0.0 KB", "1.5 KB", "2.8 GB"]);
        assert_eq!([0.2, 61.0, 3661.0, 90_100.0].map(wait), ["0s", "1m1s", "1h1m", "1d1h"]);
        assert_eq!([3600, 2_592_000, 90].map(period), ["1 hour", "30 days", "1m30s"]);
    }
}
