use cosmolite_template::Error;
use serde_json::{Value, json};

use crate::fixture::{GROUP, Store, assert_refused};

fn thing(name: &str, more: Value) -> Value {
    let mut thing = json!({ "type": "Our.Service/things", "name": name, "properties": {} });
    thing.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    thing
}

fn module(name: &str, scope: &str, parameters: Value, template: Value) -> Value {
    let properties = json!({
        "expressionEvaluationOptions": { "scope": scope },
        "parameters": parameters,
        "template": template,
    });
    json!({ "type": "Microsoft.Resources/deployments", "name": name, "properties": properties })
}

fn deployed(template: &Value) -> Store {
    let store = Store::default();
    store.deploy(template, &Value::Null).unwrap();
    store
}

#[test]
fn a_resource_waits_for_a_dependency_by_any_of_its_names() {
    let first =
        thing("[concat('first', copyIndex(1))]", json!({ "copy": { "name": "loop", "count": 2 } }));
    for (name, order) in [
        ("loop", ["first1", "first2", "second"]),
        ("first2", ["first2", "second", "first1"]),
        ("Our.Service/things/FIRST2", ["first2", "second", "first1"]),
        ("[resourceId('Our.Service/things', 'first2')]", ["first2", "second", "first1"]),
    ] {
        let template =
            json!({ "resources": [thing("second", json!({ "dependsOn": [name] })), first] });
        assert_eq!(deployed(&template).names(), order, "{name}");
    }
}

#[test]
fn symbols_name_resources_and_a_reference_is_a_dependency() {
    let store = deployed(&json!({ "languageVersion": "2.0", "resources": {
        "reader": thing("reader", json!({ "properties": {
            "one": "[reference('many[1]').n]",
            "all": "[references('many')]",
            "location": "[reference('old', '2024-01-01', 'Full').location]",
            "keys": "[listKeys('old', '2024-01-01').action]",
        }})),
        "old": thing("m0", json!({ "existing": true, "dependsOn": ["many"] })),
        "many": thing("[format('m{0}', copyIndex())]", json!({
            "copy": { "name": "many", "count": 2 },
            "location": "here",
            "properties": { "n": "[copyIndex('many', 10)]" },
        })),
    }}));
    assert_eq!(store.names(), ["m1", "m0", "reader"]);
    let expected = json!({ "one": 11, "all": [{ "n": 10 }, { "n": 11 }], "location": "here", "keys": "listkeys" });
    assert_eq!(store.properties("reader"), expected);
}

#[test]
fn loops_work_in_variables_properties_and_outputs() {
    let squares = json!({ "name": "squares", "count": 3, "input": "[mul(copyIndex('squares'), copyIndex('squares'))]" });
    let list = json!({ "name": "list", "count": 2, "input": { "n": "[variables('squares')[copyIndex('list', 1)]]" } });
    let template = json!({
        "variables": { "copy": [squares], "unused": "[fail('lazy')]" },
        "resources": [thing("a", json!({ "properties": { "copy": [list] } }))],
        "outputs": {
            "all": { "type": "array", "copy": { "count": 2, "input": "[copyIndex(5)]" } },
            "absent": { "type": "int", "condition": false, "value": "[fail('untaken')]" },
            "secret": { "type": "securestring", "value": "hidden" },
        },
    });
    let store = Store::default();
    let outputs = Value::from(store.deploy(&template, &Value::Null).unwrap().outputs);
    assert_eq!(store.properties("a"), json!({ "list": [{ "n": 1 }, { "n": 4 }] }));
    assert_eq!(
        outputs,
        json!({ "all": { "type": "Array", "value": [5, 6] }, "secret": { "type": "SecureString" } })
    );
}

#[test]
fn a_child_may_stand_inside_its_parent_and_a_false_condition_evaluates_nothing() {
    let child = json!({ "Type": "parts", "Name": "b", "Properties": {}, "dependsOn": ["a"] });
    let off = thing(
        "[fail('off')]",
        json!({ "condition": "[equals(1, 2)]", "properties": "[fail('off')]" }),
    );
    let store =
        deployed(&json!({ "Resources": [off, thing("a", json!({ "resources": [child] }))] }));
    assert_eq!(store.0.borrow()[1].0, format!("{GROUP}/providers/Our.Service/things/a/parts/b"));
}

#[test]
fn a_module_has_a_scope_of_its_own_unless_it_is_of_the_older_kind() {
    let inner = |name: &str| {
        json!({
            "parameters": { "p": { "type": "string", "defaultValue": "inner default" } },
            "resources": [thing(name, json!({ "properties": { "p": "[parameters('p')]" } }))],
            "outputs": { "group": { "type": "string", "value": "[resourceGroup().name]" } },
        })
    };
    let mut elsewhere = module("m1", "inner", json!({ "p": { "value": "given" } }), inner("a"));
    elsewhere["resourceGroup"] = "other".into();
    let reference = "[reference(resourceId('other', 'Microsoft.Resources/deployments', 'm1')).outputs.group.value]";
    let store = deployed(&json!({
        "parameters": { "p": { "type": "string", "defaultValue": "outer default" } },
        "resources": [
            thing("c", json!({ "properties": { "p": reference } })),
            elsewhere,
            module("m2", "outer", json!({}), inner("b")),
        ],
    }));
    let seen = ["a", "b", "c"].map(|name| store.properties(name)["p"].clone());
    assert_eq!(seen, ["given", "outer default", "other"]);
    assert!(store.0.borrow()[0].0.contains("/resourceGroups/other/"));
}

#[test]
fn a_template_may_define_functions() {
    let twice = json!({
        "parameters": [{ "name": "n", "type": "int" }],
        "output": { "type": "int", "value": "[mul(parameters('n'), variables('two'))]" },
    });
    let store = deployed(&json!({
        "functions": [{ "namespace": "__bicep", "members": { "twice": twice } }],
        "variables": { "two": 2 },
        "resources": [thing("a", json!({ "properties": { "n": "[__bicep.twice(__bicep.twice(3))]" } }))],
    }));
    assert_eq!(store.properties("a"), json!({ "n": 12 }));
}

#[test]
fn other_services_are_skipped_and_their_identities_still_get_roles() {
    let site = json!({
        "type": "Their.Web/sites",
        "name": "shop",
        "properties": { "never": "[frobnicate()]" },
    });
    let outputs = json!({ "both": { "type": "object", "value": {
        "principal": "[reference(resourceId('Their.Web/sites', 'shop'), '1', 'full').identity.principalId]",
        "host": "[concat('https://', reference('shop').hostName)]",
    }}});
    let both = "reference('web').outputs.both.value";
    let mut template = json!({
        "resources": [
            module("web", "inner", json!({}), json!({ "resources": [site], "outputs": outputs })),
            module("broken", "inner", json!({ "extra": { "value": 1 } }), json!({ "resources": [] })),
            thing("role", json!({ "properties": { "for": format!("[{both}.principal]"), "spare": [format!("[{both}.host]")] } })),
        ],
        "outputs": { "host": { "type": "string", "value": format!("[{both}.host]") } },
    });
    let store = Store::default();
    let outcome = store.deploy(&template, &Value::Null).unwrap();
    assert_eq!(store.properties("role"), json!({ "for": "principal of shop" }));
    let [site, module, spare, output] = &outcome.warnings[..] else {
        panic!("{:?}", outcome.warnings)
    };
    assert!(spare.starts_with("'role' is put without spare"), "{spare}");
    assert!(site.ends_with(": Their.Web/sites 'shop'") && module.contains("no parameter 'extra'"));
    assert!(output.starts_with("the output 'host' has no value"), "{output}");

    template["resources"][2]["properties"]["for"] = format!("[{both}.host]").into();
    assert_refused(
        &template,
        "resource 'role': for: it needs a value from Their.Web/sites 'shop', which Cosmolite skips",
    );
}

#[test]
fn a_fault_anywhere_is_found_before_anything_is_put() {
    let with = |second: Value| json!({ "resources": [thing("a", json!({})), second] });
    let unknown = thing("b", json!({ "properties": { "deep": { "x": "[frobnicate()]" } } }));
    assert_refused(
        &with(unknown),
        "resource 'b': properties: deep: x: the template function 'frobnicate' is not known",
    );
    assert_refused(&with(thing("b", json!({ "dependsOn": ["b"] }))), "depends on itself");
    let absent = json!({ "dependsOn": ["[resourceId('Our.Service/things', 'none')]"] });
    assert_refused(&with(thing("b", absent)), "which the template does not define");
    assert_refused(&with(thing("b/c", json!({}))), "has 1 parts");
    let linked = json!({ "type": "Microsoft.Resources/deployments", "name": "m", "properties": { "templateLink": {} } });
    assert_refused(&with(linked), "no linked template");
    assert_refused(&json!({}), "needs 'resources'");
}

#[test]
fn a_refusal_stops_the_deployment_and_keeps_what_came_before() {
    let (store, resources) =
        (Store::default(), ["a", "refused", "c"].map(|it| thing(it, json!({}))));
    let error = store.deploy(&json!({ "resources": resources }), &Value::Null).unwrap_err();
    assert!(matches!(error, Error::Refused { refusal, .. } if refusal.code == "BadRequest"));
    assert_eq!(store.names(), ["a"]);
}

#[test]
fn a_parameter_must_fit_its_type() {
    let outcome = |declared: Value, given: Option<Value>| {
        let template = json!({
            "definitions": { "pair": { "type": "object", "properties": {
                "name": { "type": "string" },
                "note": { "type": "string", "nullable": true },
            }}},
            "parameters": { "p": declared },
            "resources": [],
            "outputs": { "p": { "type": "object", "value": "[parameters('P')]" } },
        });
        let parameters = given.map_or(json!({}), |value| json!({ "p": { "value": value } }));
        let outcome = Store::default().deploy(&template, &parameters);
        outcome.map(|it| it.outputs["p"]["value"].clone()).map_err(|it| it.to_string())
    };
    let pairs = json!({ "type": "array", "items": { "$ref": "#/definitions/pair" } });
    for (declared, given, value) in [
        (json!({ "type": "int", "defaultValue": "[add(1, 2)]" }), None, json!(3)),
        (json!({ "type": "int", "defaultValue": 3 }), Some(Value::Null), json!(3)),
        (json!({ "type": "string", "nullable": true }), None, Value::Null),
        (json!({ "type": "String", "allowedValues": ["One"] }), Some(json!("one")), json!("one")),
        (
            json!({ "type": "string" }),
            Some(json!("[not an expression]")),
            json!("[not an expression]"),
        ),
        (pairs.clone(), Some(json!([{ "name": "a" }])), json!([{ "name": "a" }])),
    ] {
        assert_eq!(outcome(declared, given), Ok(value));
    }
    for (declared, given, words) in [
        (json!({ "type": "int" }), None, "parameter 'p': it needs a value"),
        (json!({ "type": "int" }), Some(json!("5")), "expected an integer, and found a string"),
        (
            json!({ "type": "int", "minValue": 400 }),
            Some(json!(5)),
            "its minValue is 400, and it has 5",
        ),
        (json!({ "type": "string", "maxLength": 1 }), Some(json!("ab")), "its maxLength is 1"),
        (json!({ "type": "array", "allowedValues": [1] }), Some(json!([1, 2])), "one of [1]"),
        (pairs, Some(json!([{ "note": "a" }])), "name: expected a string, and found null"),
    ] {
        let error = outcome(declared, given).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
