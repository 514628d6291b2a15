use super::skip::take_value;

/// With three bytes for each and their count, an outline takes 56 bytes.
const MEMBERS_MAX: usize = 18;

/// Where the first members of an object lie in its canonical text, so that finding one reads none
/// of the others. It stops at [`MEMBERS_MAX`] members or 64 KB, and the rest must be searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    /// The index after each member's value.
    ends: [u16; MEMBERS_MAX],
    /// A hash of each member's name.
    tags: [u8; MEMBERS_MAX],
    count: u8,
}

impl Outline {
    pub(crate) fn of(object: &str) -> Self {
        let (mut outline, mut rest, mut end) = (Self::default(), &object[1..object.len() - 1], 0);
        while usize::from(outline.count) < MEMBERS_MAX
            && let (Some(name), Some(value)) = (take_value(&mut rest), take_value(&mut rest))
        {
            end += ",:".len() + name.len() + value.len();
            outline.push(&name[1..name.len() - 1], end);
        }
        outline
    }

    /// Notes the next member, if there is room.
    pub(crate) fn push(&mut self, escaped_name: &str, end: usize) {
        let index = usize::from(self.count);
        if let (true, Ok(end)) = (index < MEMBERS_MAX, u16::try_from(end)) {
            (self.ends[index], self.tags[index]) = (end, tag(escaped_name));
            self.count += 1;
        }
    }

    pub(super) fn ends(&self) -> &[u16] {
        &self.ends[..usize::from(self.count)]
    }

    /// The value of that member, if it is one of those noted.
    pub(super) fn find<'a>(&self, object: &'a str, escaped_name: &str) -> Option<&'a str> {
        let (ends, wanted) = (self.ends(), tag(escaped_name));
        (0..ends.len()).filter(|&index| self.tags[index] == wanted).find_map(|index| {
            let before = index.checked_sub(1).map_or(0, |previous| usize::from(ends[previous]));
            let member = &object[before + ",\"".len()..usize::from(ends[index])];
            member.strip_prefix(escaped_name)?.strip_prefix("\":")
        })
    }

    /// Where the comma before that member is, if it is noted and not the first.
    pub(crate) fn start_of(&self, object: &str, escaped_name: &str) -> Option<usize> {
        let value = self.find(object, escaped_name)?.as_ptr().addr() - object.as_ptr().addr();
        Some(value - ",\"\":".len() - escaped_name.len()).filter(|start| *start > 0)
    }

    /// The members that are not noted, between the byte before them and the closing brace.
    pub(super) fn rest<'a>(&self, object: &'a str) -> &'a str {
        &object[self.ends().last().map_or(0, |&end| usize::from(end))..]
    }
}

fn tag(name: &str) -> u8 {
    name.bytes().fold(0, |tag, byte| tag.wrapping_mul(31).wrapping_add(byte))
}
