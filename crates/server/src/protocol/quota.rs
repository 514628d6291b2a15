//! The text of the two headers that list a container's quotas and its use of them.

use std::fmt::{self, Display};

use cosmolite_engine::{ScriptKind, Usage};

/// The figures that one reply reports.
#[derive(Clone, Copy)]
pub(crate) enum QuotaReport {
    Container(Usage),
    /// A call on a script reports how many of its kind there are.
    Scripts(ScriptKind, usize),
}

impl QuotaReport {
    pub(crate) fn of(usage: Option<Usage>, scripts: Option<(ScriptKind, usize)>) -> Option<Self> {
        scripts.map(|(kind, count)| Self::Scripts(kind, count)).or(usage.map(Self::Container))
    }

    pub(crate) fn quotas(self) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_scripts(f, |kind, _| kind.count_max())?;
            match self {
                Self::Container(_) => f.write_str(Usage::ITEM_QUOTAS),
                Self::Scripts(..) => Ok(()),
            }
        })
    }

    /// Sizes are in kilobytes, except that `documentSize` is in megabytes.
    pub(crate) fn usage(self) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_scripts(f, |_, count| count)?;
            let Self::Container(Usage { items, item_bytes, .. }) = self else { return Ok(()) };
            let kb = item_bytes.div_ceil(1024);
            write_figure(f, "documentSize", kb / 1024)?;
            write_figure(f, "documentsSize", kb)?;
            write_figure(f, "documentsCount", items)?;
            write_figure(f, "collectionSize", kb)
        })
    }

    fn write_scripts(
        self,
        f: &mut fmt::Formatter<'_>,
        figure: fn(ScriptKind, usize) -> usize,
    ) -> fmt::Result {
        let mut write = |(kind, count)| write_figure(f, name(kind), figure(kind, count));
        match self {
            Self::Scripts(kind, count) => write((kind, count)),
            Self::Container(Usage { scripts: Some(counts), .. }) => {
                ScriptKind::ALL.into_iter().zip(counts).try_for_each(write)
            }
            Self::Container(_) => Ok(()),
        }
    }
}

fn write_figure(f: &mut fmt::Formatter<'_>, name: &str, figure: impl itoa::Integer) -> fmt::Result {
    [name, "=", itoa::Buffer::new().format(figure), ";"].iter().try_for_each(|it| f.write_str(it))
}

fn name(kind: ScriptKind) -> &'static str {
    match kind {
        ScriptKind::Udf => "functions",
        ScriptKind::StoredProcedure => "storedProcedures",
        ScriptKind::Trigger => "triggers",
    }
}
