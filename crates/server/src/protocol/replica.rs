//! The replicas that a client in Direct mode addresses.

use cosmolite_engine::RegionId;

use cosmolite_model::{Guid, Rid};

/// The one replica of a physical partition in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Replica {
    /// The master partition holds databases, containers, users and permissions.
    Master,
    Range {
        container: Rid,
        id: u32,
    },
}

impl Replica {
    pub(crate) fn parse(path: &str) -> Option<Self> {
        let (_, rest) = path.split_once("/partitions/")?;
        let Guid(bits) = Guid::parse(rest.split('/').next()?)?;
        if bits == 0 {
            return Some(Self::Master);
        }
        let container = Rid::from_bytes(&bits.to_be_bytes()[..8])?;
        Some(Self::Range { container, id: bits as u32 })
    }

    /// The region in a replica's path. One that the global endpoint gave out has none.
    pub(crate) fn region(path: &str) -> Option<RegionId> {
        let (_, rest) = path.split_once("/services/region")?;
        rest.split('/').next()?.parse().ok().map(RegionId)
    }

    /// The path of its address, which clients send back with each request.
    pub(crate) fn path(self, region: Option<RegionId>) -> String {
        let service = region.map_or_else(|| "data".to_owned(), |id| format!("region{}", id.0));
        format!("/apps/cosmolite/services/{service}/partitions/{}/replicas/1p/", self.partition())
    }

    pub(crate) fn range_id(self) -> String {
        match self {
            Self::Master => "M".to_owned(),
            Self::Range { id, .. } => id.to_string(),
        }
    }

    /// The .NET SDK expects a GUID. Ours holds the container's rid and the range's id.
    fn partition(self) -> Guid {
        let Self::Range { container, id } = self else { return Guid(0) };
        let rid = container.as_bytes().iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Guid(rid << 64 | u128::from(id))
    }
}
