use cosmolite_template::parse;
use serde_json::{Map, Value, json};

use crate::fixture::{assert_refused, evaluate};

fn with_variables(variables: impl Iterator<Item = Value>) -> Value {
    let variables: Map<_, _> = variables.enumerate().map(|(n, it)| (format!("v{n}"), it)).collect();
    let last = format!("[variables('v{}')]", variables.len() - 1);
    json!({ "variables": variables, "resources": [], "outputs": { "it": { "type": "object", "value": last } } })
}

#[test]
fn a_value_that_doubles_is_refused_before_it_is_large() {
    for function in ["concat", "createArray"] {
        let doubled = |n: usize| match n.checked_sub(1) {
            None => json!("0123456789"),
            Some(last) => {
                json!(format!("[{function}(variables('v{last}'), variables('v{last}'))]"))
            }
        };
        assert_refused(&with_variables((0..40).map(doubled)), "bytes in one value");
    }
    let long = "padLeft('', 100000, 'x')";
    for expression in [
        "padLeft('', 9000000000000, 'x')".to_owned(),
        format!("replace({long}, 'x', {long})"),
        format!("join(range(0, 10000), {long})"),
        format!("format(replace({long}, 'x', '{{0}}'), {long})"),
        format!("map(range(0, 10000), lambda('x', {long}))"),
    ] {
        let error = evaluate(&expression).unwrap_err().to_string();
        assert!(error.contains("bytes in one value"), "{expression}: {error}");
    }
}

#[test]
fn work_that_builds_and_drops_values_has_a_limit_too() {
    let expression = "filter(range(0, 10000), lambda('x', empty(padLeft('', 4000000, 'x'))))";
    assert!(evaluate(expression).unwrap_err().to_string().contains("bytes of values in all"));
}

#[test]
fn nesting_of_every_kind_is_bounded() {
    let calls = format!("{}1{}", "not(".repeat(3000), ")".repeat(3000));
    assert!(evaluate(&calls).unwrap_err().to_string().contains("levels of nesting"));
    let chained = |n: usize| json!(format!("[variables('v{}')]", n.saturating_sub(1)));
    assert_refused(&with_variables((0..1000).map(chained)), "levels of nesting");
    assert_refused(&with_variables((0..1).map(chained)), "variable 'v0': it depends on itself");
    let wrapped = "reduce(range(0, 9999), 0, lambda('x', createArray(lambdaVariables('x'))))";
    assert!(evaluate(wrapped).unwrap_err().to_string().contains("levels of nesting"));

    let forever = json!({ "parameters": [], "output": { "value": "[own.forever()]" } });
    let mut template = with_variables([json!("[own.forever()]")].into_iter());
    template["functions"] = json!([{ "namespace": "own", "members": { "forever": forever } }]);
    assert_refused(&template, "levels of nesting");

    let depends = |n: usize| json!({ "type": "Our.Service/things", "name": n.to_string(), "dependsOn": [(n + 1).to_string()] });
    assert_refused(
        &json!({ "resources": (0..250).map(depends).collect::<Value>() }),
        "levels of nesting",
    );
    assert!(parse(&"[".repeat(100_000)).unwrap_err().cause.contains("depth"));
}

#[test]
fn sizes_and_copies_are_bounded() {
    let looped = |count: i64, properties: Value| {
        json!({ "resources": [{
            "type": "Microsoft.Resources/deployments",
            "name": "[string(copyIndex())]",
            "copy": { "name": "all", "count": count },
            "properties": properties,
        }]})
    };
    let things = json!({ "resources": [{ "type": "Our.Service/things", "name": "a", "copy": { "name": "x", "count": 800 } }] });
    assert_refused(&looped(801, json!({})), "800 copies");
    assert_refused(&looped(-1, json!({})), "expected a count");
    assert_refused(&looped(800, json!({ "template": things })), "10000 resources");
    assert!(evaluate("range(0, 10001)").unwrap_err().to_string().contains("10000 items"));
    assert!(
        evaluate(&format!("'{}'", "x".repeat(25_000)))
            .unwrap_err()
            .to_string()
            .contains("24576 characters")
    );
    assert!(parse(&" ".repeat(5 << 20)).unwrap_err().cause.contains("at most"));
}
