//! The `throughputSettings` of a database or a container, which are its offer.

use cosmolite_engine::{
    MetadataAction, MetadataCall, MetadataFeed, MetadataOptions, Migration, OfferHeaders, Outcome,
};
use cosmolite_template::member;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::{optional, required_object};
use crate::plane::Plane;

pub(crate) struct Throughput<'a> {
    plane: Plane<'a>,
    /// The envelope of the database or the container.
    owner: Value,
    offer: Value,
}

impl<'a> Throughput<'a> {
    pub(crate) fn of(plane: Plane<'a>, owner: Value) -> Result<Self> {
        let offers = plane.list(&MetadataFeed::Offers)?;
        let rid = &owner["properties"]["resource"]["_rid"];
        let offer = offers.into_iter().find(|offer| offer["offerResourceId"] == *rid);
        let missing = || Error::not_found(&format!("Throughput of its own for {}", owner["name"]));
        Ok(Self { plane, offer: offer.ok_or_else(missing)?, owner })
    }

    pub(crate) fn get(&self) -> Result<Value> {
        self.run(MetadataAction::Read { name: self.offer_id().into() }, None)
    }

    pub(crate) fn put(&self, body: &Value) -> Result<Value> {
        let wanted = required_object(required_object(body, "properties")?, "resource")?;
        let autoscale = member(wanted, "autoscaleSettings");
        let mut content = match optional::<i64>(autoscale, "maxThroughput")? {
            Some(ru) => json!({ "offerAutopilotSettings": {
                "maxThroughput": ru,
                "autoUpgradePolicy": member(autoscale, "autoUpgradePolicy"),
            }}),
            None => json!({ "offerThroughput": optional::<i64>(wanted, "throughput")? }),
        };
        content["throughputBuckets"] = member(wanted, "throughputBuckets").clone();
        self.replace(content, None)
    }

    pub(crate) fn migrate(&self, migration: Migration) -> Result<Value> {
        self.replace(self.offer["content"].clone(), Some(migration))
    }

    fn replace(&self, content: Value, migration: Option<Migration>) -> Result<Value> {
        let mut offer = self.offer.clone();
        offer["content"] = content;
        let (name, body) = (self.offer_id().into(), offer.to_string().into());
        self.run(MetadataAction::Replace { name, body }, migration)
    }

    fn run(&self, action: MetadataAction, migration: Option<Migration>) -> Result<Value> {
        let offer = OfferHeaders { migration, ..OfferHeaders::default() };
        let options = MetadataOptions { offer, ..MetadataOptions::default() };
        let answer =
            self.plane.execute(MetadataCall { feed: MetadataFeed::Offers, action, options });
        let Outcome::Resource(reply) = answer.result? else {
            return Err(Error::not_found("The offer"));
        };
        let offer: Value = serde_json::from_str(reply.document.as_str()).unwrap_or_default();
        let mut resource = json!({
            "throughput": offer["content"]["offerThroughput"],
            "minimumThroughput": reply.min_throughput.map(|ru| ru.to_string()),
            "offerReplacePending": answer.receipt.offer_replace_pending.to_string(),
        });
        if let Some(buckets) = offer["content"].get("throughputBuckets") {
            resource["throughputBuckets"] = buckets.clone();
        }
        if let Some(settings) = offer["content"].get("offerAutopilotSettings") {
            resource["autoscaleSettings"] = settings.clone();
        }
        let below = |name: &str, rest: &str| {
            format!("{}/{rest}", self.owner[name].as_str().unwrap_or_default())
        };
        Ok(json!({
            "id": below("id", "throughputSettings/default"),
            "type": below("type", "throughputSettings"),
            "name": offer["id"],
            "properties": { "resource": resource },
        }))
    }

    fn offer_id(&self) -> &str {
        self.offer["id"].as_str().unwrap_or_default()
    }
}
