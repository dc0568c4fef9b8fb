//! Snapshots of what a model reads. The sessions are chosen so that no budget or tail size shows in them.
//! After a change of wording, `INSTA_UPDATE=always cargo test` rewrites the files in `snapshots/`.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use super::support::{Rig, texts};

fn without_sizes(text: &str) -> String {
    Regex::new(r"\d+ (words|bytes left)").unwrap().replace_all(text, "<n> $1").into()
}

/// An idle session with one of each carried fact, and enough other history to be worth a cut.
async fn worked_session() -> Rig {
    let rig = Rig::new(json!({})).await;
    rig.command("ctx", "pin Never push to main.").await;
    let note = json!({ "action": "create", "title": "Lexer", "content": "Tokens borrow from the source." });
    let calls = rig.log().reply("", &[("note_action", note.clone()), ("edit", json!({ "file_path": "src/lexer.rs" }))]);
    let saved = rig.tool("note_action", note).await.unwrap();
    rig.log().result(&calls[0], &saved.to_string());
    rig.log().result(&calls[1], "Edited.");
    rig.log().todos(json!([{ "content": "Port the parser", "status": "pending" }]));
    rig.work(6000);
    rig.log().reply("The lexer is ported.", &[]);
    rig.log().end_turn();
    rig.log().message("user", "Now the parser. A stray </ck-user> stays text.");
    rig.work(6000);
    rig.log().reply("Shall I keep the old error messages?", &[]);
    rig.log().end_turn();
    rig
}

#[tokio::test(start_paused = true)]
async fn a_summary_request_and_its_checkpoint() {
    let rig = worked_session().await;
    rig.command("ctx", "compact error handling").await;
    assert_snapshot!("summary_request", without_sizes(rig.asked("complete")[0].request["prompt"].as_str().unwrap()));
    assert_snapshot!("summary_checkpoint", rig.log().checkpoints()[0]);
}

#[tokio::test(start_paused = true)]
async fn a_rollover_checkpoint() {
    let rig = worked_session().await;
    rig.command("ctx", "rollover Write the parser's tests.").await;
    assert_snapshot!("rollover_checkpoint", rig.log().checkpoints()[0]);
}

#[tokio::test(start_paused = true)]
async fn a_folded_and_a_spilled_result() {
    let rig = Rig::new(json!({ "spillBytes": 1500 })).await;
    let noisy =
        format!("\x1b[1mFetching\x1b[0m\n{}100%\n{}Done.\n", "60%\r".repeat(9), "warning: retrying\n".repeat(60));
    let long = [texts::numbered("compiling", 3000), "error: no such module\n".into(), texts::numbered("linking", 3000)];
    let line_range = Regex::new(r"lines \d+-\d+").unwrap();
    for (name, output) in [("folded_result", noisy), ("spilled_result", long.concat())] {
        let shown = rig.shrink("bash", &output).await;
        let path = shown.lines().find_map(|line| line.strip_prefix("path: ")).unwrap();
        // The path's length moves the ends of a preview, so only the lines that the engine wrote are kept.
        let lines =
            shown.lines().filter(|line| !line.contains(" line ")).map(|line| line.replace(path, "<archive file>"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let text = line_range.replace(&text, "lines <n>");
        assert_snapshot!(name, without_sizes(&text));
    }
}
