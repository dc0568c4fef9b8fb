//! Folding and spilling, on any tool output.

use proptest::prelude::*;
use regex::Regex;
use serde_json::{Value, json};

use super::support::texts::{long, numbered};
use super::support::{Rig, paused, seeded};

fn pointer_in(shown: &str) -> Value {
    let (rest, sha256) = shown.rsplit_once("\nsha256: ").unwrap();
    json!({ "path": rest.rsplit_once("\npath: ").unwrap().1, "sha256": sha256 })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_shortened_result_is_smaller_and_reads_back_exactly(output in long(0..30_000), limit in 1024..10_000_usize) {
        paused(async {
            let (rig, output) = (Rig::new(json!({ "spillBytes": limit })).await, output.text());
            let shown = rig.shrink("bash", &output).await;
            if shown == output {
                return assert!(output.len() <= limit, "{} bytes went through whole", output.len());
            }
            assert!(shown.len() < output.len());
            assert!(!shown.contains("[context-keeper spilled") || shown.chars().count() <= 5120);
            assert!(!shown.contains('\u{fffd}'));
            assert_eq!(rig.restore(pointer_in(&shown)).await.unwrap(), output);
            assert_eq!(rig.shrink("bash", &output).await, shown, "the same result is shown in the same bytes");
        });
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_ends_like_a_spilled_one_reads_back_as_itself() {
    let rig = Rig::new(json!({})).await;
    let preview = rig.shrink("bash", &numbered("ok build", 20_000)).await;
    let output = format!("The subagent's log ends:\n{preview}");
    let shown = rig.shrink("bash", &output).await;
    let call = rig.log().reply("", &[("bash", json!({ "command": "tail child.log" }))]);
    let seq = rig.log().result(&call[0], &shown);
    assert!(rig.restore(json!({ "path": format!("log:{seq}") })).await.unwrap() == output);
}

fn gap_in(shown: &str) -> (usize, usize) {
    let found = Regex::new(r"left out, lines (\d+)-(\d+)").unwrap().captures(shown).unwrap();
    (found[1].parse().unwrap(), found[2].parse().unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_gap_is_numbered_by_the_lines_of_the_original_whatever_was_folded() {
    let rig = Rig::new(json!({})).await;
    let repeats = "waiting for the lock\n".repeat(50);
    let output = [repeats.as_str(), &numbered("ok first", 9000), &repeats, &numbered("ok second", 9000)].concat();
    let shown = rig.shrink("bash", &output).await;
    let (first, last) = gap_in(&shown);
    let lines: Vec<_> = output.lines().collect();
    assert!(shown.contains(&format!("\n{}\n[… ", lines[first - 2])), "{shown}");
    assert!(shown.contains(&format!(" …]\n{}\n", lines[last])), "{shown}");
}

#[tokio::test(start_paused = true)]
async fn lines_that_outgrow_a_page_go_on_from_its_offset() {
    let rig = Rig::new(json!({})).await;
    let output = numbered("ok 上下文", 200_000);
    let mut request = pointer_in(&rig.shrink("bash", &output).await);
    request["lines"] = "10-5000".into();
    let mut pages = Vec::new();
    loop {
        let page = rig.tool("tiered_restore", request.clone()).await.unwrap();
        let (text, closing) = page.as_str().unwrap().rsplit_once("\n[lines ").unwrap();
        pages.push(text.to_owned());
        let Some((_, next)) = closing.split_once("next offset ") else { break };
        request["offset"] = next.trim_end_matches(']').parse::<usize>().unwrap().into();
    }
    assert!(pages.len() > 1);
    assert!(pages.concat() == output.split_inclusive('\n').take(5000).skip(9).collect::<String>());
}

fn repeated(line: impl Fn(usize) -> String) -> String {
    (0..400).map(line).collect()
}

#[tokio::test(start_paused = true)]
async fn the_logs_of_common_tools_are_spilled() {
    let rig = Rig::new(json!({})).await;
    let logs = [
        repeated(|n| format!("tests/test_api.py::test_case_{n} PASSED [ 12%]\n")),
        repeated(|n| format!("test parser::reads_case_{n} ... ok\n")),
        repeated(|n| format!("=== RUN   TestCase{n}\n--- PASS: TestCase{n} (0.00s)\n")),
        repeated(|n| format!("    ✓ renders row number {n}\n")),
        repeated(|n| format!("   Compiling package-{n} v1.0.{n}\n")),
        repeated(|n| format!("[{n}/400] Building CXX object src/unit{n}.o\n")),
        repeated(|n| format!("2031-04-05 10:11:12,013 INFO served request {n}\n")),
    ];
    for log in logs {
        assert!(rig.shrink("bash", &log).await.len() <= 5120, "{}", &log[..60]);
    }
}

#[tokio::test(start_paused = true)]
async fn content_that_resembles_a_log_arrives_whole() {
    let rig = Rig::new(json!({})).await;
    let passes = repeated(|n| format!("test case_{n} ... ok\n"));
    let source = repeated(|n| format!("let total_{n} = sum({n});\n"));
    let contents = [
        ("subagent", format!("All of these pass:\n{passes}")),
        ("bash", format!("diff --git a/out.txt b/out.txt\n@@ -1,400 +1,401 @@\n+new\n{passes}")),
        ("bash", format!("{source}test sums ... ok\ntest result: ok. 1 passed\n")),
        ("bash", repeated(|n| format!("src/a.ts({n},1): error TS2304: no name{n}\n"))),
        ("bash", repeated(|n| format!("2031-04-05 10:11:12,{n},north,17.5\n"))),
        ("bash", format!("{source}{}", "    0, 0, 0, 0,\n".repeat(60))),
    ];
    for (tool, text) in contents {
        assert!(rig.shrink(tool, &text).await == text, "{}", &text[..60]);
    }
}

#[tokio::test(start_paused = true)]
async fn only_frames_that_were_drawn_over_are_folded() {
    let rig = Rig::new(json!({ "spillBytes": 100_000 })).await;
    let rows = [
        repeated(|n| format!("row {n} costs {}\r", n * 7)),
        repeated(|n| format!("disk {n} is {}% full\r", n * 37 % 100)),
        repeated(|n| format!("12/{}/2031 paid {n}\r", n % 28)),
    ];
    for table in rows {
        assert!(rig.shrink("bash", &table).await == table, "{}", &table[..60]);
    }
    let meters = [
        (repeated(|n| format!("\rfetched {n}/399 objects")), "fetched 399/399 objects"),
        (repeated(|n| format!("\r\x1b[Kscanning file{n}")), "scanning file399"),
    ];
    for (meter, last) in meters {
        assert!(rig.shrink("bash", &meter).await.starts_with(&format!("{last} …[redrawn 399x]\n")));
    }
}
