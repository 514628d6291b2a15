//! Resource Manager on a running server, which adds the endpoints and the keys to the account.

use cosmolite_management::{Keys, ResourceManager, Site};

use super::Runtime;
use crate::auth::Credentials;
use crate::protocol::{BaseUrl, Scheme, Viewpoint};

/// A [`Viewpoint`] and the keys, in a form that can go to another thread.
pub(crate) struct DialledSite {
    scheme: Scheme,
    authority: String,
    port: u16,
    credentials: Credentials,
}

impl DialledSite {
    pub(crate) fn new(
        Viewpoint { dialled, port }: Viewpoint<'_>,
        credentials: &Credentials,
    ) -> Self {
        let BaseUrl { scheme, authority } = dialled;
        Self { scheme, authority: authority.to_owned(), port, credentials: credentials.clone() }
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint<'_> {
        Viewpoint {
            dialled: BaseUrl { scheme: self.scheme, authority: &self.authority },
            port: self.port,
        }
    }
}

impl Runtime {
    /// Runs one request of Resource Manager at a time. It may block.
    pub(crate) fn manage<T>(
        &self,
        site: &DialledSite,
        work: impl FnOnce(&ResourceManager<'_>) -> T,
    ) -> T {
        let _alone = self.management.lock();
        work(&ResourceManager::new(&self.account, &Served { runtime: self, site }))
    }
}

struct Served<'a> {
    runtime: &'a Runtime,
    site: &'a DialledSite,
}

impl Site for Served<'_> {
    fn endpoint(&self) -> String {
        format!("{}/", self.site.viewpoint().dialled)
    }

    fn region_endpoints(&self) -> Vec<String> {
        // The request may just have added a region, whose port is not open yet.
        self.runtime.endpoints.follow_account();
        self.runtime.endpoints.locations(self.site.viewpoint()).1
    }

    fn keys(&self) -> Keys {
        self.site.credentials.keys()
    }
}
