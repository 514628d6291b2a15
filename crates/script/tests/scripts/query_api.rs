//! `__.filter` and its kin.

use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn each_step_works_alone_and_in_a_chain() {
    let fixture = Fixture::with_items(3);
    for (call, rows) in [
        ("__.map((i) => i.n * 2, then)", json!([0, 2, 4])),
        ("__.pluck(__, 'id', { pageSize: 2 }, then)", json!(["0", "1"])),
        ("__.unwind((i) => [1, 2], (i, k) => i.n * k, {}, then)", json!([0, 0, 1, 2, 2, 4])),
        ("__.chain().filter((i) => i.n > 0).pluck('n').value(then)", json!([1, 2])),
        ("__.chain().sortBy((i) => -i.n).pluck('n').value(then)", json!([2, 1, 0])),
        ("__.chain().sortByDescending((i) => i.id).pluck('n').value(then)", json!([2, 1, 0])),
        ("__.chain().map((i) => [[i.n]]).flatten().value(then)", json!([[[0]], [[1]], [[2]]])),
        (
            "__.proxy({ then }).chain().filter((i) => then && i.n > 1).pluck('n').value(then)",
            json!([2]),
        ),
        ("__.chain().map((i) => [[i.n]]).flatten(true).value(then)", json!([[0], [1], [2]])),
        ("__.chain().unwind((i) => i.absent).value(then)", json!([])),
    ] {
        let body =
            format!("const then = (_, rows) => reply(rows); if (!{call}.isAccepted) throw 0");
        assert_eq!(fixture.run(&body).ok(), rows, "{call}");
    }
}

#[test]
fn with_no_callback_the_rows_go_to_the_response() {
    assert_eq!(Fixture::with_items(2).run("__.pluck('n')").ok(), "[0,1]");
}

#[test]
fn pages_hold_matches_and_survive_deletes_sorted_or_not() {
    for (order, expected) in [
        ("", json!([[0, 150], [300, 450], [600]])),
        (".sortByDescending((i) => i.n)", json!([[600, 450], [300, 150], [0]])),
    ] {
        let body = format!(
            "const pages = []; reply(pages);
            (function page(continuation) {{
              __.chain().filter((i) => i.n % 150 == 0){order}
                .value({{ pageSize: 2, continuation }}, (_, items, options) => {{
                  pages.push(items.map((item) => item.n));
                  __.deleteDocument(items[0]._self);
                  if (options.continuation) page(options.continuation);
                }});
            }})()"
        );
        assert_eq!(Fixture::with_items(601).run(&body).ok(), expected);
    }
}

#[test]
fn mistakes_are_named() {
    let fixture = Fixture::with_items(1);
    fixture.run("__.filter()").fails(400, "function must be provided");
    fixture.run("__.chain().map((i) => i, () => {})").fails(400, r#"only "value""#);
    fixture.run("__.map((i) => i, { continuation: 'x' })").fails(400, "Invalid Continuation");
    fixture.run("__.map((i) => i.a.b)").fails(400, "TypeError");
}
