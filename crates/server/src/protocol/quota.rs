//! The text of the two headers that list a container's quotas and its use of them.

use std::fmt::{self, Display};

use cosmolite_engine::{ScriptKind, Usage};

/// Sizes are in kilobytes, except that `documentSize` is in megabytes.
const ITEM_QUOTAS: &str =
    "documentSize=10240;documentsSize=10485760;documentsCount=-1;collectionSize=10485760;";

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
                Self::Container(_) => f.write_str(ITEM_QUOTAS),
                Self::Scripts(..) => Ok(()),
            }
        })
    }

    pub(crate) fn usage(self) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_scripts(f, |_, count| count)?;
            let Self::Container(Usage { items, item_bytes, .. }) = self else { return Ok(()) };
            let kb = item_bytes.div_ceil(1024);
            write!(f, "documentSize={};documentsSize={kb};", kb / 1024)?;
            write!(f, "documentsCount={items};collectionSize={kb};")
        })
    }

    fn write_scripts(
        self,
        f: &mut fmt::Formatter<'_>,
        figure: fn(ScriptKind, usize) -> usize,
    ) -> fmt::Result {
        let mut write = |(kind, count)| write!(f, "{}={};", name(kind), figure(kind, count));
        match self {
            Self::Scripts(kind, count) => write((kind, count)),
            Self::Container(Usage { scripts: Some(counts), .. }) => {
                ScriptKind::ALL.into_iter().zip(counts).try_for_each(write)
            }
            Self::Container(_) => Ok(()),
        }
    }
}

fn name(kind: ScriptKind) -> &'static str {
    match kind {
        ScriptKind::Udf => "functions",
        ScriptKind::StoredProcedure => "storedProcedures",
        ScriptKind::Trigger => "triggers",
    }
}
