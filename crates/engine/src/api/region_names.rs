//! Azure's names for its regions. The .NET SDK refuses any other spelling.

use super::{Error, Result};

const NAME_CHARS_MAX: usize = 40;

#[rustfmt::skip]
pub const AZURE_REGIONS: &[&str] = &[
    "Australia Central", "Australia Central 2", "Australia East", "Australia Southeast", "Austria East",
    "Belgium Central", "Brazil South", "Brazil Southeast", "Canada Central", "Canada East", "Central India",
    "Central US", "Chile Central", "East Asia", "East US", "East US 2", "France Central", "France South",
    "Germany North", "Germany West Central", "Indonesia Central", "Israel Central", "Italy North", "Japan East",
    "Japan West", "Korea Central", "Korea South", "Malaysia West", "Mexico Central", "New Zealand North",
    "North Central US", "North Europe", "Norway East", "Norway West", "Poland Central", "Qatar Central",
    "South Africa North", "South Africa West", "South Central US", "South India", "Southeast Asia",
    "Spain Central", "Sweden Central", "Sweden South", "Switzerland North", "Switzerland West", "UAE Central",
    "UAE North", "UK South", "UK West", "West Central US", "West Europe", "West India", "West US", "West US 2",
    "West US 3",
];

/// A region's name as it stands in a host name: `westus3` for West US 3.
pub fn region_label(name: &str) -> String {
    name.split_whitespace().collect::<String>().to_ascii_lowercase()
}

/// Azure's spelling of the name. Any other name of letters, digits and spaces is kept as it is.
pub(crate) fn display_name(given: &str) -> Result<String> {
    let label = region_label(given);
    if !(1..=NAME_CHARS_MAX).contains(&label.len())
        || !label.chars().all(|it| it.is_ascii_alphanumeric())
    {
        return Err(Error::plain_bad_request(format!(
            "{given:?} cannot name a region. Use up to {NAME_CHARS_MAX} letters and digits, as in \"West US 3\"."
        )));
    }
    let known = AZURE_REGIONS.iter().find(|name| region_label(name) == label);
    Ok(known.map_or_else(
        || given.split_whitespace().collect::<Vec<_>>().join(" "),
        |it| (*it).to_owned(),
    ))
}
