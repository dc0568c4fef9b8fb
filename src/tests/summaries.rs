//! Summaries that are late, bad or failing.

use serde_json::json;
use tokio::time::Instant;

use super::support::{Rig, SUMMARY, Summariser, TASK, seconds, texts};
use crate::error::Code;

/// Over the cut line, far from a full window, and with no summary made ahead.
async fn due_for_a_cut(retries: usize) -> Rig {
    let rig = Rig::new(json!({ "thresholdRatio": 0.6, "summariseAhead": false, "compactionRetries": retries })).await;
    rig.fill(0.62);
    rig
}

/// Takes steps that add next to nothing, and returns those that asked for a summary.
async fn steps_with_a_request(rig: &Rig, count: usize) -> Vec<usize> {
    let mut steps = Vec::new();
    for step in 0..count {
        rig.step().await;
        steps.extend(rig.take_ops().contains(&"complete").then_some(step));
        rig.work(1);
    }
    steps
}

#[tokio::test(start_paused = true)]
async fn a_summary_that_never_comes_is_dropped_at_its_deadline_and_asked_for_again() {
    let (rig, start) = (due_for_a_cut(1).await, Instant::now());
    rig.script([Summariser::Hangs]);
    rig.step().await;
    assert_eq!(rig.times("complete", start), [0, 300_500]);
    assert_eq!(rig.world().abandoned, 1);
    assert!(rig.log().checkpoints()[0].contains(SUMMARY));
}

#[tokio::test(start_paused = true)]
async fn a_slow_summary_within_its_deadline_is_used() {
    let rig = due_for_a_cut(0).await;
    rig.script([Summariser::Takes(seconds(299))]);
    rig.step().await;
    assert!(rig.log().checkpoints()[0].contains(SUMMARY));
}

#[tokio::test(start_paused = true)]
async fn a_bad_summary_is_refused_and_changes_nothing() {
    for bad in [
        Summariser::Says(" \n".into()),
        Summariser::Stops("Done: the lex", "max-tokens"),
        Summariser::Stops("", "tool-calls"),
        Summariser::Says("I will now summarise. ".repeat(200)),
        Summariser::Says(texts::numbered("longer than the history", 100_000)),
    ] {
        let rig = due_for_a_cut(0).await;
        let before = rig.log().prompt();
        rig.script([bad]);
        rig.before_step(None).await;
        assert!(rig.log().prompt() == before);
        assert_eq!(rig.status().await["failure"]["kind"], "summary");
    }
}

#[tokio::test(start_paused = true)]
async fn failures_in_a_row_are_ever_further_apart_and_a_success_resets_that() {
    let rig = due_for_a_cut(0).await;
    rig.script(vec![Summariser::Fails(Code::Failed); 3]);
    assert_eq!(steps_with_a_request(&rig, 30).await, [0, 4, 12, 28]);
    assert_eq!(rig.log().checkpoints().len(), 1);
    assert!(rig.status().await["failure"].is_null());

    rig.fill(0.62);
    rig.script([Summariser::Fails(Code::Failed)]);
    assert_eq!(steps_with_a_request(&rig, 6).await, [0, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_full_window_does_not_wait_out_a_pause_and_is_cut_with_no_summary() {
    let rig = due_for_a_cut(0).await;
    rig.script(vec![Summariser::Fails(Code::Failed); 9]);
    rig.step().await;
    rig.work(12_000);
    rig.work(1);
    rig.step().await;
    let checkpoints = rig.log().checkpoints();
    assert!(checkpoints[0].contains(TASK) && checkpoints[0].contains("The provider said no."));
    assert_eq!(rig.status().await["failure"]["kind"], "fallback");
}

#[tokio::test(start_paused = true)]
async fn a_summariser_that_refuses_the_size_gets_the_history_in_parts() {
    let rig = due_for_a_cut(0).await;
    rig.script(vec![Summariser::Fails(Code::Overflow); 2]);
    rig.step().await;
    let requests = rig.asked("complete");
    let parts: Vec<_> = requests[2..].iter().map(|asked| asked.request["prompt"].as_str().unwrap()).collect();
    assert!(parts.len() > 1 && parts[0].contains(TASK) && parts[1].contains(SUMMARY));
    assert_eq!(rig.log().checkpoints().len(), 1);
}
