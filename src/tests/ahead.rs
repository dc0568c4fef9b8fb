//! Summarising in the background, before the cut line.

use serde_json::json;
use tokio::time::Instant;

use super::support::{MAIN, Rig, SUMMARY, Summariser, seconds, text_of, wait_ms};
use crate::error::Code;

/// Works up to the step that asks for a summary, which gets `first`.
async fn summarising(first: impl IntoIterator<Item = Summariser>) -> Rig {
    let rig = Rig::new(json!({})).await;
    rig.script(first);
    while rig.asked("complete").is_empty() {
        rig.work(400);
        rig.step().await;
        wait_ms(1).await;
    }
    assert!(rig.log().checkpoints().is_empty());
    rig
}

/// Returns how long the agent stood still. Each step's own work takes `step_ms`.
async fn work_until_the_cut(rig: &Rig, step_ms: u64) -> u128 {
    let (mut stalled, earlier) = (0, rig.log().checkpoints().len());
    while rig.log().checkpoints().len() == earlier {
        wait_ms(step_ms).await;
        rig.work(400);
        let start = Instant::now();
        rig.step().await;
        stalled += start.elapsed().as_millis();
        assert!(rig.log().pressure() < 1.0);
    }
    stalled
}

#[tokio::test(start_paused = true)]
async fn the_cut_uses_the_finished_summary_and_keeps_the_work_done_since() {
    let rig = summarising([Summariser::Takes(seconds(20))]).await;
    assert_eq!(rig.status().await["summarizing"]["ahead"], true);
    let since = rig.log().entries.len();
    assert_eq!(work_until_the_cut(&rig, 10_000).await, 0);
    assert_eq!(rig.asked("complete").len(), 1);

    let log = rig.log();
    assert!(log.checkpoints()[0].contains(SUMMARY));
    let mut later = (since..log.entries.len()).filter(|&seq| log.entries[seq]["kind"] == "result");
    assert!(later.all(|seq| log.surface.contains(&seq)));
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_outruns_the_summary_waits_for_it_and_pays_for_no_second() {
    let rig = summarising([Summariser::Takes(seconds(200))]).await;
    assert!(work_until_the_cut(&rig, 10).await > 190_000);
    assert_eq!(rig.asked("complete").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn after_a_failure_ahead_and_an_answered_probe_the_cut_has_its_summary() {
    let rig = summarising(vec![Summariser::Fails(Code::Failed); 2]).await;
    work_until_the_cut(&rig, 10_000).await;
    assert_eq!(rig.asked("complete").len(), 4);
    assert!(rig.log().checkpoints()[0].contains(SUMMARY));
}

#[tokio::test(start_paused = true)]
async fn a_panic_ahead_costs_only_that_summary() {
    let rig = summarising([Summariser::Panics]).await;
    work_until_the_cut(&rig, 10_000).await;
    assert!(rig.log().checkpoints()[0].contains(SUMMARY));
    assert!(rig.status().await["summarizing"].is_null());
}

#[tokio::test(start_paused = true)]
async fn a_pin_added_meanwhile_is_in_the_checkpoint() {
    let rig = summarising([Summariser::Takes(seconds(20))]).await;
    rig.command("ctx", "pin Keep the public API.").await;
    work_until_the_cut(&rig, 10_000).await;
    assert!(rig.log().checkpoints()[0].contains("Keep the public API."));
}

#[tokio::test(start_paused = true)]
async fn a_summary_of_history_that_was_since_replaced_is_never_used() {
    let rig = summarising([Summariser::Says("A stale summary.".into())]).await;
    let through = rig.log().surface[2];
    rig.log().cut(through, "Another plugin's checkpoint.").unwrap();
    work_until_the_cut(&rig, 10_000).await;
    assert!(rig.log().checkpoints()[1].contains(SUMMARY));
    assert!(rig.log().entries.iter().all(|entry| !text_of(entry).contains("A stale summary.")));
}

#[tokio::test(start_paused = true)]
async fn closing_the_session_or_the_engine_drops_the_request() {
    let closings: [fn(&Rig); 2] = [|rig| rig.engine.sessions().closed(MAIN), |rig| rig.engine.close()];
    for close in closings {
        let rig = summarising([Summariser::Hangs]).await;
        close(&rig);
        wait_ms(1).await;
        assert_eq!(rig.world().abandoned, 1);
        assert!(rig.engine.sessions().all().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn with_the_setting_off_nothing_is_asked_before_the_cut() {
    let rig = Rig::new(json!({ "summariseAhead": false })).await;
    rig.script([Summariser::Takes(seconds(20))]);
    assert_eq!(work_until_the_cut(&rig, 10_000).await, 20_000);
}
