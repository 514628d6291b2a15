#![cfg(test)]

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Dialect, parse};

const LEAVES: &[&str] = &[
    "c",
    "c.a",
    "@p",
    "null",
    "undefined",
    "TRUE",
    "NaN",
    "Infinity",
    "-9223372036854775808",
    "0xFF",
];
const INFIX: &[&str] = &[
    "+", "-", "*", "/", "%", "||", "<<", ">>", ">>>", "&", "^", "|", "=", "!=", "<>", "<", "<=",
    ">", ">=", "AND", "OR", "??", "LIKE", "NOT LIKE",
];
/// Each `#` is an expression.
const FORMS: &[&str] = &[
    "(#)",
    "- #",
    "~#",
    "NOT #",
    "(#).b",
    "c[#]",
    "[#, #]",
    "{a: #, 'b c': #}",
    "# ? # : #",
    "(# NOT IN (#, #))",
    "((#) BETWEEN (#) AND (#))",
    "((#) LIKE (#) ESCAPE '!')",
    "# OR # OR # OR 4 OR 5 OR 6 OR 7 OR 8 OR 9",
    "Left(#, #)",
    "udf.f(#)",
    "(SELECT VALUE #)",
    "first(SELECT # AS 'a b', # 'from')",
    "LAST(SELECT VALUE #)",
    "(#) +1 -2 +3 -4 +5 -6 +7 -8 +9 -1 +2 -3 +4 -5 +6 -7 +8 -9 +1 -2 +3 -4 +5 -6 +7 -8 +9 -1 +2 -3 +4 -5 +6 | (#)",
    "EXISTS(SELECT * FROM x IN c.list[0] WHERE #)",
    "ARRAY(SELECT DISTINCT # AS y, # FROM c JOIN (SELECT 1) z GROUP BY #)",
];
const QUERIES: &[&str] = &[
    "SELECT TOP 3 VALUE # FROM root c WHERE # ORDER BY # DESC, c.a ASC, c.b",
    "SELECT # a, # FROM c.a['b'] JOIN t IN c.tags GROUP BY # OFFSET @skip LIMIT 2",
    "SELECT * FROM c ORDER BY RANK f(#, #)",
];

fn filled(form: &str, parts: [String; 3]) -> String {
    form.split('#')
        .zip([String::new()].iter().chain(&parts))
        .map(|(text, part)| part.clone() + text)
        .collect()
}

fn expression() -> impl Strategy<Value = String> + Clone {
    let leaf = prop_oneof![
        3 => select(LEAVES).prop_map(str::to_owned),
        1 => (-1e3..1e3, -8..22).prop_map(|(digits, power): (f64, i32)| format!("{digits}e{power}")),
        1 => any::<String>().prop_map(|text| serde_json::Value::from(text).to_string()),
    ];
    leaf.prop_recursive(4, 32, 3, |inner| {
        prop_oneof![
            (inner.clone(), select(INFIX), inner.clone())
                .prop_map(|(left, op, right)| format!("{left} {op} {right}")),
            (select(FORMS), prop::array::uniform3(inner))
                .prop_map(|(form, parts)| filled(form, parts)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_printed_query_parses_back_to_the_same_tree(
        form in select(QUERIES),
        parts in prop::array::uniform3(expression()),
    ) {
        let tree = parse(&filled(form, parts), Dialect::Strict)?;
        prop_assert_eq!(&parse(&tree.to_string(), Dialect::Strict)?, &tree);
    }

    #[test]
    fn damaged_text_is_refused_or_compiled_without_a_panic(
        value in expression(),
        at in any::<prop::sample::Index>(),
        inserted in any::<char>(),
    ) {
        let mut text: Vec<char> = format!("SELECT {value} FROM c WHERE {value}").chars().collect();
        let at = at.index(text.len());
        text[at] = inserted;
        for text in [String::from_iter(&text), String::from_iter(&text[..at])] {
            if let Err(error) = crate::Query::compile(&crate::QuerySpec::new(text), &crate::Schemaless) {
                prop_assert!(serde_json::from_str::<serde_json::Value>(&error.to_string()).is_ok());
            }
        }
    }
}
