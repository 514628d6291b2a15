use cosmolite_server::rntbd::{Kind, Token};

use super::*;
use crate::direct::client::{Client, got, sent};
use crate::direct::items_lookup;

/// It stands for true, and for the read strategy `Eventual`.
fn one(id: u16) -> Token {
    Token::new(id, Kind::Byte, &[1]).unwrap()
}

async fn connect(server: &Server, url: &str) -> Client {
    Client::connect_to(server, items_lookup(server, "0").await.to(url).expect(200).await).await
}

#[tokio::test]
async fn each_region_has_replicas_of_its_own() {
    for config in [Config::default(), by_name()] {
        let server = start_with(config, |_| {}).await;
        let [west, east] = server.urls().await;
        let (mut west, mut east) = (connect(&server, &west).await, connect(&server, &east).await);
        server.advance(10).await;
        let refusal = east.replay("create", Method::POST, "docs", 403).await;
        assert_eq!(refusal.integer(got::SUBSTATUS), 3);
        let created = west.replay("create", Method::POST, "docs", 201).await;
        let lsn = created.integer(got::LSN);
        assert_eq!(
            [got::GLOBAL_COMMITTED_LSN, got::READ_REGIONS].map(|id| created.integer(id)),
            [lsn - 1, 1]
        );

        let token = format!("0:{}", created.text(got::SESSION_TOKEN));
        let read = east.request("read", Method::GET, "docs/a").with(sent::SESSION_TOKEN, &token);
        let behind = east.expect(&read, 404).await;
        assert_eq!([got::SUBSTATUS, got::LSN].map(|id| behind.integer(id)), [1002, lsn - 1]);
        let eventual = read.clone().with_token(one(sent::READ_STRATEGY));
        assert_eq!(east.expect(&eventual, 404).await.head.integer(got::SUBSTATUS), None);
        east.expect(&read.clone().with_token(one(sent::HUB_ONLY)), 403).await;
        server.advance(10).await;
        east.expect(&read, 200).await;

        server.patch_region("eastus", json!({ "status": "down" })).expect(200).await;
        east.expect(&read, 503).await;
        server.control(Method::DELETE, "regions/eastus").expect(200).await;
        assert_eq!(east.expect(&read, 403).await.integer(got::SUBSTATUS), 1008);
    }
}

#[tokio::test]
async fn a_tentative_write_raises_only_the_local_lsn() {
    let server = start_with(Config::default(), |it| it.regions.multi_write = true).await;
    let [_, east] = server.urls().await;
    let mut east = connect(&server, &east).await;
    server.advance(10).await;
    let before = east.replay("read", Method::GET, "docs/a", 404).await;
    let create = east.request("create", Method::POST, "docs");
    east.expect(&create.clone().without(sent::TENTATIVE_WRITES), 403).await;
    let created = east.expect(&create.with_token(one(sent::TENTATIVE_WRITES)), 201).await;
    let rise = |id| created.integer(id) - before.integer(id);
    assert_eq!([got::LSN, got::LOCAL_LSN].map(rise), [0, 1]);
}

#[tokio::test]
async fn a_port_that_closes_takes_its_connections_with_it() {
    let server = start().await;
    let [_, east] = server.urls().await;
    let mut east = connect(&server, &east).await;
    server
        .patch_region("eastus", json!({ "status": "down", "outage": "refused" }))
        .expect(200)
        .await;
    assert!(east.is_closed().await);
}
