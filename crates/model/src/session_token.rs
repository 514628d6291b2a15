use std::fmt;

/// How far a client has seen one key range get: `<range id>:<version>#<LSN>[#<region>=<LSN>...]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionToken {
    /// Clients in Direct mode leave it out, since they address the range's own replica.
    pub range: Option<u32>,
    /// It rises when regions change. It is -1 in an account with one region.
    pub version: i64,
    pub global_lsn: i64,
    /// The LSN of each region that takes writes, by the region's number.
    pub regional: Vec<(u32, i64)>,
}

impl SessionToken {
    /// A token of an account with one region.
    pub fn new(range: Option<u32>, lsn: u64) -> Self {
        Self { range, version: -1, global_lsn: lsn.cast_signed(), regional: Vec::new() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (range, position) = match text.split_once(':') {
            Some((range, position)) => (Some(range.parse().ok()?), position),
            None => (None, text),
        };
        let mut parts = position.split('#');
        let first = parts.next()?.parse().ok()?;
        let (version, global_lsn) = match parts.next() {
            Some(lsn) => (first, lsn.parse().ok()?),
            // Old clients send no version.
            None => (-1, first),
        };
        let region = |part: &str| {
            let (region, lsn) = part.split_once('=')?;
            region.parse().ok().zip(lsn.parse().ok())
        };
        Some(Self {
            range,
            version,
            global_lsn,
            regional: parts.map(region).collect::<Option<_>>()?,
        })
    }

    /// Reads the tokens of several ranges, joined by commas.
    pub fn parse_list(text: &str) -> Option<Vec<Self>> {
        text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Self::parse).collect()
    }
}

impl fmt::Display for SessionToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(range) = self.range {
            write!(f, "{range}:")?;
        }
        write!(f, "{}#{}", self.version, self.global_lsn)?;
        self.regional.iter().try_for_each(|(region, lsn)| write!(f, "#{region}={lsn}"))
    }
}

#[cfg(test)]
mod tests {
    use super::SessionToken;

    #[test]
    fn reads_every_form_that_clients_send() {
        for text in ["3:-1#42", "0:1#42#1=40#2=41", "-1#42"] {
            let token = SessionToken::parse(text).unwrap();
            assert_eq!((token.global_lsn, token.to_string()), (42, text.to_owned()));
        }
        assert_eq!(SessionToken::parse("0:42"), Some(SessionToken::new(Some(0), 42)));
        for malformed in ["x", "0:", "0:-1#", "a:1#2", "0:1#2#3"] {
            assert_eq!(SessionToken::parse(malformed), None, "{malformed}");
        }
    }
}
