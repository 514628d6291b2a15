//! Orders of exactly 1 KB, whose values follow from their numbers, so that every answer can be checked.

pub(crate) const ITEM_BYTES: usize = 1024;
pub(crate) const KEYS: usize = 100;
/// The items that share a `basket`, which are all under one key.
pub(crate) const BASKET_ITEMS: usize = 10;
pub(crate) const REGIONS: usize = 7;
/// The items at one place.
pub(crate) const PLACE_ITEMS: usize = 5;

const WORDS: [&str; 12] = [
    "leave",
    "box",
    "behind",
    "gate",
    "answers",
    "noon",
    "fragile",
    "glass",
    "upright",
    "gift",
    "invoice",
    "neighbour",
];

pub(crate) fn key(n: usize) -> usize {
    n / BASKET_ITEMS % KEYS
}

/// A thousand items have each category. Ten of them are under each key, and lie far apart.
pub(crate) fn category(n: usize, items: usize) -> usize {
    let within_key = n / (BASKET_ITEMS * KEYS) * BASKET_ITEMS + n % BASKET_ITEMS;
    within_key % (items / (BASKET_ITEMS * KEYS))
}

/// Each value below `items` once, in no useful order.
pub(crate) fn total(n: usize, items: usize) -> usize {
    n * 7919 % items
}

/// Places lie on a grid, more than 500 metres apart.
pub(crate) fn point(n: usize) -> String {
    let (x, y) = ((n / PLACE_ITEMS % 500) as f64 / 100.0, (n / PLACE_ITEMS / 500) as f64 / 100.0);
    format!(r#"{{"type":"Point","coordinates":[{x},{y}]}}"#)
}

/// A word that only the notes of one basket have.
pub(crate) fn parcel(n: usize) -> String {
    format!("px{}", n / BASKET_ITEMS)
}

/// Each revision has another total, region and category.
pub(crate) fn item(n: usize, items: usize, revision: usize) -> String {
    let line = |at| {
        format!(
            r#"{{"sku":"SKU-{:06}","name":"Article {at} of the list","quantity":{at},"price":{at}.95}}"#,
            n % 999_983
        )
    };
    let mut text = format!(
        r#"{{"id":"order-{n}","pk":"key-{key}","depot":{key},"basket":{},"total":{},"region":{},"category":{},"revision":{revision},"paid":true,"customer":{{"name":"Customer {n}","address":{{"street":"{n} Long Street","city":"Springfield","zip":"12345"}}}},"place":{},"tags":["web","priority","gift"],"lines":[{}],"email":"Customer{n}@example.com","note":"{}"#,
        n / BASKET_ITEMS,
        total(n + revision, items),
        (n + revision) % REGIONS,
        category(n + revision, items),
        point(n),
        (1..=5).map(line).collect::<Vec<_>>().join(","),
        parcel(n),
        key = key(n),
    );
    text.extend(
        (n..).map(|at| WORDS[at * at % 37 % WORDS.len()]).take(64).flat_map(|it| [" ", it]),
    );
    text.truncate(ITEM_BYTES - 2);
    text + "\"}"
}

/// The paths of 35 of an item's values.
pub(crate) fn paths() -> Vec<String> {
    let top = "id pk depot total region category revision paid email customer.name \
               customer.address.street customer.address.zip tags[0] tags[1] tags[2]";
    let of_line =
        |at| ["sku", "name", "quantity", "price"].map(|name| format!("lines[{at}].{name}"));
    top.split(' ').map(String::from).chain((0..5).flat_map(of_line)).collect()
}
