use cosmolite_model::{HashVersion, KeySchema, PropertyPath};
use cosmolite_sql::{Features, Query, QuerySpec, Schemaless};

fn shape(text: &str) -> String {
    QuerySpec::new(text).shape()
}

fn compiled(text: &str) -> Query {
    Query::compile(&QuerySpec::new(text), &Schemaless).unwrap()
}

#[test]
fn values_spacing_and_comments_are_no_part_of_a_shape() {
    for text in [
        "SELECT TOP 5 c.a FROM c WHERE c[\"b c\"] IN (1, -2, 3) AND f(c.d) > 'x'",
        "select top @n c . a\nfrom c -- all\nwhere c[\"b c\"] in(null)and f (c.d)>-1.5",
    ] {
        assert_eq!(shape(text), r#"SELECT TOP ? c.a FROM c WHERE c["b c"] IN (?) AND f(c.d) > ?"#);
    }
    assert_eq!(shape("SELECT c.a, 1 AS payload FROM c"), "SELECT c.a, ? AS payload FROM c");
    assert_eq!(
        shape(r#"SELECT VALUE {"a": "b", "c": ["d"], "e": udf.g(c.n -1)} FROM c"#),
        r#"SELECT VALUE {"a": ?, "c": [?], "e": udf.g(c.n - ?)} FROM c"#
    );
}

#[test]
fn every_page_of_a_rewritten_query_has_the_shape_that_was_written() {
    let paths = vec![PropertyPath::parse("/pk").unwrap()];
    let key = KeySchema { paths, version: HashVersion::V2 };
    for text in [
        "SELECT * FROM c ORDER BY c.n",
        "SELECT c.a, c.b AS z FROM c WHERE ((c.a = 1) AND (c.b = 2)) ORDER BY c.n DESC",
        "SELECT VALUE AVG(c.n) FROM c",
        "SELECT c.a, MIN(c.n) AS low FROM c GROUP BY c.a",
    ] {
        let plan = compiled(text).plan(&key, Features::Unstated).unwrap().to_json();
        let plan: serde_json::Value = plan.parse().unwrap();
        let rewritten = plan["queryInfo"]["rewrittenQuery"].as_str().unwrap();
        for resumed in ["true", "c.n > 5 OR IS_STRING(c.n)"] {
            let sent = rewritten.replace("{documentdb-formattableorderbyquery-filter}", resumed);
            assert_eq!(shape(&sent), shape(text));
        }
    }
}

#[test]
fn each_rule_of_the_advisor_has_its_query() {
    for (rest, ids) in [
        ("* FROM c WHERE ARRAY_CONTAINS(c.a, {b: 1}, true)", "QA1000"),
        ("DISTINCT c.id FROM c JOIN t IN c.tags", "QA1001"),
        ("* FROM c WHERE contains(c.a, 'b') AND StringEquals(c.a, 'b', true)", "QA1002 QA1003"),
        ("* FROM c WHERE ENDSWITH(c.a, 'b', true)", "QA1004"),
        ("COUNT(1) AS n FROM c GROUP BY LOWER(c.a)", "QA1005"),
        ("* FROM c WHERE 'B' = UPPER(c.a)", "QA1006"),
        ("* FROM c WHERE c.a < GetCurrentDateTime()", "QA1007"),
        ("* FROM c WHERE c.a IN (GetCurrentTicks(), GetCurrentTimestamp())", "QA1008 QA1009"),
        ("GetCurrentTicks() FROM c WHERE STARTSWITH(c.a, 'b') AND c.b = LOWER('B')", ""),
    ] {
        let advice = compiled(&format!("SELECT {rest}")).advice();
        assert_eq!(advice.iter().map(|it| it.id).collect::<Vec<_>>().join(" "), ids, "{rest}");
    }
}
