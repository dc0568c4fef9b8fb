//! Waking a settled subagent on a host whose pool may be full.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::support::{MAIN, Rig, Summariser, wait_ms};
use crate::error::{Code, Result};

async fn full_pool(timeout_ms: u64) -> Rig {
    let rig = Rig::new(json!({ "resumeMode": "wake", "resumeCapacityTimeoutMs": timeout_ms })).await;
    rig.add_child("child");
    rig.world().refusal = Some(Code::Capacity);
    rig
}

fn compact(rig: &Rig, input: &str, cancel: &CancellationToken) -> JoinHandle<Result<Value>> {
    rig.start(json!({ "op": "command", "session": MAIN, "name": "subagent-compact", "input": input }), cancel)
}

fn release(rig: &Rig) {
    rig.engine.place_released();
}

async fn receipt(command: JoinHandle<Result<Value>>) -> String {
    command.await.unwrap().unwrap()["text"].as_str().unwrap().into()
}

#[tokio::test(start_paused = true)]
async fn a_release_is_acted_on_at_once() {
    let (rig, start) = (full_pool(60_000).await, Instant::now());
    let command = compact(&rig, "child", &CancellationToken::new());
    wait_ms(300).await;
    rig.world().refusal = None;
    release(&rig);
    assert!(receipt(command).await.contains("compacted — replaced"));
    assert_eq!(rig.times("cutWaking", start), [0, 300]);
    assert_eq!(rig.world().woken, ["child"]);
}

#[tokio::test(start_paused = true)]
async fn a_release_during_a_refusal_is_not_lost() {
    let (rig, start) = (full_pool(60_000).await, Instant::now());
    rig.world().wake_delay = Duration::from_millis(100);
    let command = compact(&rig, "child", &CancellationToken::new());
    wait_ms(50).await;
    rig.world().refusal = None;
    release(&rig);
    assert!(receipt(command).await.contains("compacted — replaced"));
    assert_eq!(rig.times("cutWaking", start), [0, 100]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_probe_finds_a_place_that_was_freed_in_silence() {
    let (rig, start) = (full_pool(60_000).await, Instant::now());
    let command = compact(&rig, "child", &CancellationToken::new());
    wait_ms(4500).await;
    rig.world().refusal = None;
    assert!(receipt(command).await.contains("compacted — replaced"));
    assert_eq!(rig.times("cutWaking", start), [0, 2000, 4000, 6000]);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_runs_from_the_first_refusal_and_releases_do_not_move_it() {
    let (rig, start) = (full_pool(5000).await, Instant::now());
    rig.world().wake_delay = Duration::from_millis(700);
    let command = compact(&rig, "child", &CancellationToken::new());
    wait_ms(100).await;
    rig.world().wake_delay = Duration::ZERO;
    for _ in 0..5 {
        wait_ms(1000).await;
        release(&rig);
    }
    assert!(receipt(command).await.contains("capacity-timeout"));
    assert_eq!(start.elapsed().as_millis(), 700 + 5000);
    assert!(rig.world().woken.is_empty());
    assert!(rig.asked("complete").is_empty());
}

#[tokio::test(start_paused = true)]
async fn no_other_refusal_is_retried() {
    for code in [Code::Failed, Code::NotResumable, Code::Unsupported, Code::Refused, Code::Busy] {
        let rig = full_pool(60_000).await;
        rig.world().refusal = Some(code);
        assert!(rig.command("subagent-compact", "child").await.contains("The host refused the message."));
        assert_eq!(rig.asked("cutWaking").len(), 1, "{code:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_after_the_wake_sends_no_second_wake() {
    let rig = full_pool(60_000).await;
    rig.world().refusal = None;
    rig.script(vec![Summariser::Fails(Code::Failed); 5]);
    assert!(rig.command("subagent-compact", "child").await.contains("The provider said no."));
    assert_eq!(rig.world().woken, ["child"]);
}

#[tokio::test(start_paused = true)]
async fn a_child_that_someone_else_loads_meanwhile_gets_no_wake() {
    let rig = full_pool(60_000).await;
    let command = compact(&rig, "child", &CancellationToken::new());
    wait_ms(300).await;
    rig.world().logs.get_mut("child").unwrap().loaded = true;
    rig.engine.sessions().changed("child", Some(MAIN));
    assert!(receipt(command).await.contains("compacted — replaced"));
    assert_eq!(rig.asked("cutWaking").len(), 1);
    assert_eq!(rig.asked("cutIdle").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn one_release_wakes_every_waiting_child() {
    let (rig, start) = (full_pool(60_000).await, Instant::now());
    (1..16).for_each(|number| rig.add_child(&format!("other-{number}")));
    let command = compact(&rig, "all", &CancellationToken::new());
    wait_ms(300).await;
    rig.world().refusal = None;
    release(&rig);
    assert!(receipt(command).await.contains("total 16: compacted 16"));
    assert_eq!(start.elapsed().as_millis(), 300);
    assert_eq!(rig.asked("complete").len(), 16);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_wait_makes_no_more_attempts_and_frees_the_child() {
    let (rig, cancel) = (full_pool(60_000).await, CancellationToken::new());
    let command = compact(&rig, "child", &cancel);
    wait_ms(300).await;
    cancel.cancel();
    assert_eq!(command.await.unwrap().unwrap_err().code, Code::Cancelled);
    rig.world().refusal = None;
    release(&rig);
    wait_ms(10_000).await;
    assert_eq!(rig.asked("cutWaking").len(), 1);
    assert!(rig.command("subagent-compact", "child").await.contains("compacted — replaced"));
}
