//! When the health line is logged.

use serde_json::json;

use super::support::{Rig, Summariser, wait_ms};
use crate::error::Code;

async fn lines_of_a_step(rig: &Rig) -> Vec<String> {
    rig.step().await;
    rig.take_logged().into_iter().filter(|line| line.contains("tiered-compaction 健康")).collect()
}

#[tokio::test(start_paused = true)]
async fn it_comes_at_the_first_step_and_then_every_ten_minutes() {
    let rig = Rig::new(json!({})).await;
    let mut minutes = Vec::new();
    for minute in 0..25 {
        for line in lines_of_a_step(&rig).await {
            assert!(line.starts_with("info ") && line.contains(" status=ok"), "{line}");
            minutes.push(minute);
        }
        wait_ms(60_000).await;
    }
    assert_eq!(minutes, [0, 10, 20]);
}

#[tokio::test(start_paused = true)]
async fn a_turn_for_the_worse_is_logged_at_once_and_only_once() {
    let rig = Rig::new(json!({ "summariseAhead": false, "compactionRetries": 0 })).await;
    assert_eq!(lines_of_a_step(&rig).await.len(), 1);
    rig.script(vec![Summariser::Fails(Code::Failed); 9]);
    rig.fill(0.84);
    let lines = lines_of_a_step(&rig).await;
    assert!(lines[0].starts_with("warn ") && lines[0].contains(" status=warn problems=summary-failing"), "{lines:?}");
    assert!(lines_of_a_step(&rig).await.is_empty());
    wait_ms(600_000).await;
    assert_eq!(lines_of_a_step(&rig).await.len(), 1);
}
