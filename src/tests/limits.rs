//! Where the rungs stand, on round numbers.

use crate::plan::Limits;
use crate::settings::{Policy, Strategy};
use crate::text::Measured;
use crate::transcript::{EngineState, Model};

fn model(window: usize, allowance: usize) -> Model {
    Model { window: Some(Measured(window)), max_tokens: Some(Measured(allowance)) }
}

/// Remind, evict, cut, patient, full and usable.
fn rungs(policy: Policy, model: Model, engine: Option<EngineState>) -> [usize; 6] {
    let Limits { remind, evict, cut, patient, full, usable } = Limits::new(&policy, model, engine.as_ref()).unwrap();
    [remind, evict, cut, patient, full, usable].map(|tokens| tokens.0)
}

#[test]
fn the_rungs_are_parts_of_the_window_less_the_allowance() {
    assert_eq!(rungs(Policy::default(), model(1100, 100), None), [700, 800, 820, 942, 960, 1000]);
}

#[test]
fn a_rollover_comes_later_and_its_patience_ends_at_a_full_window() {
    let policy = Policy { strategy: Strategy::Rollover, ..Policy::default() };
    assert_eq!(rungs(policy, model(1100, 100), None), [750, 800, 900, 960, 960, 1000]);
}

#[test]
fn a_budget_brings_down_the_rungs_that_are_not_set() {
    let policy = Policy { budget_tokens: Some(Measured(410)), evict_threshold_ratio: Some(0.3), ..Policy::default() };
    assert_eq!(rungs(policy, model(1100, 100), None), [350, 300, 410, 471, 960, 1000]);
}

#[test]
fn headroom_takes_at_most_half_of_the_usable_window() {
    let cut = |headroom| {
        rungs(Policy { headroom_tokens: Some(Measured(headroom)), ..Policy::default() }, model(1100, 100), None)[2]
    };
    assert_eq!([100, 300, 900].map(cut), [820, 700, 500]);
}

#[test]
fn a_stock_trigger_that_still_fires_is_stayed_under() {
    let full = |headroom| {
        let engine = EngineState::Unheld { ratio: 0.5, headroom: Measured(headroom) };
        rungs(Policy::default(), model(2000, 100), Some(engine))[4]
    };
    assert_eq!([0, 1400, 5000].map(full), [960, 480, 960]);
}

#[test]
fn a_model_with_no_window_has_rungs_only_by_a_budget() {
    assert_eq!(Limits::new(&Policy::default(), Model::default(), None), None);
    let policy = Policy { budget_tokens: Some(Measured(1000)), ..Policy::default() };
    assert_eq!(rungs(policy, Model::default(), None)[2], 1000);
}
