//! Folding and spilling, on any tool output.

use proptest::prelude::*;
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
    let preview = rig.shrink("bash", &numbered("build", 20_000)).await;
    let output = format!("The subagent's log ends:\n{preview}");
    let shown = rig.shrink("bash", &output).await;
    let call = rig.log().reply("", &[("bash", json!({ "command": "tail child.log" }))]);
    let seq = rig.log().result(&call[0], &shown);
    assert!(rig.restore(json!({ "path": format!("log:{seq}") })).await.unwrap() == output);
}
