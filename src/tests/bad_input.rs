//! Whatever a model, a user or a log holds, the engine answers. The tests run with overflow checks on.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use super::support::texts::{awkward, long};
use super::support::{MAIN, Rig, described_call, paused, seeded};

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "strategy", "thresholdRatio", "overflowThresholdRatio", "reminderThresholdRatio", "evictThresholdRatio", "budgetTokens",
    "headroomTokens", "compactionRetries", "maxOverflowRetries", "modelPolicies", "summaryTarget", "summaryGuidance",
    "seedGoalPrompt", "prices", "spillBytes", "archiveMaxBytes", "maxNotes", "maxNoteChars", "maxHistoryEvents", "unknown",
];

fn number() -> impl Strategy<Value = Value> {
    let edges =
        vec![json!(-1), json!(1e-9), json!(0.5), json!(1e308), json!(u32::MAX), json!(i64::MAX), json!(u64::MAX)];
    prop_oneof![3 => (0..12).prop_map(Value::from), 1 => (0..9000).prop_map(Value::from), 2 => select(edges)]
}

fn words() -> impl Strategy<Value = Value> {
    prop_oneof![
        select(&["line", "main", "child", "note-1", "上"][..]).prop_map(Value::from),
        awkward().prop_map(Value::from)
    ]
}

fn anything() -> impl Strategy<Value = Value> {
    let prices = (number(), number()).prop_map(|(hit, miss)| json!({ "hit": hit, "miss": miss }));
    let odd = vec![
        Value::Null,
        json!(true),
        json!([[]]),
        json!("rollover"),
        json!({ "provider": "fake", "model": "model-1" }),
    ];
    prop_oneof![4 => number(), 1 => words(), 1 => prices, 1 => select(odd)]
}

/// An object whose fields are mostly of the right type, and sometimes missing.
fn object(fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let field = |(key, value): (&'static str, _)| {
        prop::option::weighted(
            0.75,
            prop_oneof![15 => value, 1 => anything()].prop_map(move |value| (key.to_owned(), value)),
        )
    };
    let fields: Vec<_> = fields.into_iter().map(field).collect();
    fields.prop_map(|fields| fields.into_iter().flatten().collect::<Map<_, _>>().into()).boxed()
}

fn request() -> impl Strategy<Value = (&'static str, Value)> {
    let (number, words) = (|| number().boxed(), || words().boxed());
    let one_of = |choices: &'static [&'static str]| select(choices).prop_map(Value::from).boxed();
    let tool =
        |name, fields| object(fields).prop_map(move |input| ("tool", json!({ "name": name, "arguments": input })));
    let address = number().prop_map(|seq| json!(format!("log:{seq}"))).boxed();
    let actions = one_of(&["create", "update", "get", "delete", "list", "search"]);
    let verbs = [
        "",
        "compact ",
        "rollover ",
        "pin ",
        "unpin ",
        "notes",
        "search ",
        "doctor",
        "--preview ",
        "--document ",
        "all",
    ];
    let command = (
        select(&["ctx", "ctx", "handoff", "subagent-compact"][..]),
        select(verbs.to_vec()),
        prop::option::of(awkward()),
    );
    let payload = object(vec![("query", words()), ("seq", number()), ("offset", number()), ("goal", words())]);
    let view = (select(&["watch", "search", "original", "handoffDraft", "successor", "settings"][..]), payload);
    prop_oneof![
        tool("tiered_restore", vec![("path", address), ("offset", number()), ("query", words())]),
        tool("tiered_restore", vec![("path", words()), ("sha256", one_of(&["0123456789abcdef", "上下文上下文"]))]),
        tool(
            "lookup_raw_history",
            vec![("query", words()), ("offset", number()), ("limit", number()), ("session_id", words())]
        ),
        tool("lookup_raw_history", vec![("start_seq", number()), ("end_seq", number()), ("offset", number())]),
        tool(
            "note_action",
            vec![
                ("action", actions),
                ("id", words()),
                ("title", words()),
                ("content", words()),
                ("query", words()),
                ("limit", number())
            ]
        ),
        tool("new_context", vec![("next_goal", words())]),
        tool("compact_subagent", vec![("session_id", words())]),
        command.prop_map(|(name, verb, rest)| (
            "command",
            json!({ "name": name, "input": format!("{verb}{}", rest.unwrap_or_default()) })
        )),
        view.prop_map(|(endpoint, mut payload)| {
            (payload["sessionId"], payload["detail"]) = (MAIN.into(), true.into());
            ("view", json!({ "endpoint": endpoint, "payload": payload }))
        }),
        number().prop_map(|through| ("checkpoint", json!({ "through": through }))),
    ]
}

/// A count as the JavaScript side lets it through: a safe integer from zero up.
fn count() -> impl Strategy<Value = u64> {
    prop_oneof![2 => 0..4_u64, 6 => 0..40_000_u64, 1 => Just((1 << 53) - 1)]
}

/// An entry of the right shape, in no sensible order and with no sensible figures.
fn entry() -> impl Strategy<Value = Value> {
    let text = || prop_oneof![awkward(), long(0..9000).prop_map(|long| long.text())];
    let authors = ["user", "parent", "keeper", "checkpoint", "runtime", "instructions", "goal", "settled", "other"];
    let tags =
        ["", "[context-keeper:handoff]\n", "[context-keeper:watchdog]\n", "<new_context_window kind=\"summary\">\n"];
    let message = (select(authors.to_vec()), select(tags.to_vec()), text(), 0..3).prop_map(|(author, tag, text, media)| {
        json!({ "kind": "message", "id": "m", "author": author, "text": format!("{tag}{text}"), "media": media, "sender": "child" })
    });
    let message = message.boxed();
    let inputs = [
        "{}",
        "{\"file_path\":\"a\"}",
        "{\"next_goal\":\"\"}",
        "{\"action\":\"create\",\"title\":\"t\",\"content\":\"c\"}",
        "{",
    ];
    let call = (select(&["read", "write", "note_action", "new_context"][..]), select(inputs.to_vec()))
        .prop_map(|(name, input)| described_call("c", name, input));
    let usage = (count(), count(), count())
        .prop_map(|(input, cached, output)| json!({ "input": input, "cached": cached, "output": output }));
    let fact = prop_oneof![
        3 => message.clone(),
        3 => (text(), prop::collection::vec(call.clone(), 0..2), prop::option::of(usage))
            .prop_map(|(text, calls, usage)| json!({ "kind": "reply", "text": text, "reasoning": "", "calls": calls, "usage": usage })),
        3 => (text(), any::<bool>(), 0..2)
            .prop_map(|(text, error, media)| json!({ "kind": "result", "callId": "c", "text": text, "error": error, "media": media, "exact": true })),
        1 => (call, text()).prop_map(|(call, text)| json!({ "kind": "nested", "call": call, "text": text, "error": false })),
        1 => text().prop_map(|text| json!({ "kind": "system", "text": text })),
        1 => count().prop_map(|tokens| json!({ "kind": "window", "tokens": tokens })),
        1 => (count(), 0..200_000).prop_map(|(most, bytes)| json!({ "kind": "request", "route": {}, "maxTokens": most, "systemBytes": bytes, "schemaBytes": 0 })),
        1 => (select(&["turnEnd", "finish"][..]), select(&["completed", "aborted", "max-tokens"][..]))
            .prop_map(|(kind, reason)| json!({ "kind": kind, "reason": reason })),
        1 => (count(), count(), prop::collection::vec(message, 0..2)).prop_map(|(start, removed, inserted)| {
            json!({ "kind": "inbox", "queue": "next-turn", "start": start, "removed": removed, "inserted": inserted, "cancelled": false })
        }),
    ];
    (fact, prop::option::weighted(0.15, (0..20, 0..20))).prop_map(|(mut fact, replaces)| {
        fact["replaces"] = json!(replaces);
        fact
    })
}

/// Every way in that reads the whole session, or plans on it.
async fn look_at_everything(rig: &Rig) {
    rig.before_step(Some("Go on.")).await;
    rig.overflow().await.ok();
    rig.call("turnStopping", json!({})).await.unwrap();
    rig.log().end_turn();
    for (name, input) in
        [("ctx", ""), ("ctx", "doctor"), ("ctx", "search e"), ("handoff", "--preview"), ("ctx", "compact")]
    {
        assert!(!rig.command(name, input).await.is_empty());
    }
    rig.call("view", json!({ "endpoint": "watch", "payload": { "sessionId": MAIN, "detail": true } })).await.unwrap();
}

/// A bad value costs only itself: each is reported, and every other is taken as given.
async fn assert_good_values_are_in_force(rig: &Rig, given: &BTreeMap<&str, Value>) {
    let view = rig.call("view", json!({ "endpoint": "settings", "payload": {} })).await.unwrap();
    for (key, value) in given {
        let is_reported = view["findings"].as_array().unwrap().iter().any(|finding| finding["subject"] == *key);
        let in_force = &view["values"][key];
        if crate::settings::check(key, value).is_err() {
            assert!(is_reported, "{key}: {value} was refused in silence");
        } else if value.is_number() && *value != 0 {
            assert_eq!(in_force.as_f64(), value.as_f64(), "{key}");
        } else if value.is_string() {
            assert_eq!(in_force, value, "{key}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_request_gets_an_answer_or_a_reason(requests in prop::collection::vec(request(), 1..20)) {
        paused(async {
            let rig = Rig::new(json!({})).await;
            rig.add_child("child");
            rig.fill(0.15);
            rig.log().end_turn();
            for (op, request) in requests {
                if let Err(error) = rig.call(op, request).await {
                    assert!(!error.to_string().is_empty());
                }
            }
        });
    }

    #[test]
    fn any_settings_leave_a_session_working(
        settings in prop::collection::btree_map(select(SETTINGS), anything(), 0..3),
        pressure in 0.0..1.2,
    ) {
        paused(async {
            let rig = Rig::new(json!(settings)).await;
            assert_good_values_are_in_force(&rig, &settings).await;
            rig.fill(pressure);
            look_at_everything(&rig).await;
            rig.log().assert_paired();
        });
    }

    #[test]
    fn any_log_can_be_read_and_planned_on(entries in prop::collection::vec(entry(), 0..25), blank in any::<bool>()) {
        paused(async {
            let rig = Rig::new(json!({})).await;
            if blank {
                rig.log().entries.clear();
                rig.log().surface.clear();
            }
            rig.world().read_only = true;
            entries.into_iter().for_each(|entry| _ = rig.log().append(entry));
            look_at_everything(&rig).await;
        });
    }
}
