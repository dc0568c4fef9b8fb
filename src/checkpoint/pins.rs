//! Pins: words of the user's that stand whole in every checkpoint. Only a command, which the user types, changes them.

use serde::Serialize;

use crate::error::{Code, Result};
use crate::notice::{Notice, Topic};
use crate::text::frame::{self, Found, frame};
use crate::text::line;

/// All pins together. They are never clipped, so they have to fit the smallest window.
const MAX_CHARS: usize = 8000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pin {
    pub number: usize,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Pins {
    pub all: Vec<Pin>,
    last_number: usize,
    /// The pins up to this number have reached the model.
    told_through: usize,
    /// Pins that the model does not yet know to be gone. It may have read any of them, in a notice or a checkpoint.
    withdrawn: Vec<Pin>,
}

impl Pin {
    pub fn framed(&self) -> String {
        frame("ck-pin", &[("number", self.number.into())], &self.text)
    }

    pub fn unframed(found: &Found) -> Self {
        Self { number: found.attribute::<u32>("number").unwrap_or(0) as usize, text: found.body() }
    }
}

impl Pins {
    pub fn check_room(&self, text: &str) -> Result<()> {
        let used: usize = self.all.iter().map(|pin| pin.text.chars().count()).sum();
        match (used + text.chars().count()).checked_sub(MAX_CHARS) {
            None | Some(0) => Ok(()),
            Some(over) => Err(Code::Invalid.because(format!(
                "Pins hold {MAX_CHARS} characters in all, and this is {over} too many. Shorten it, or free some with /ctx unpin <n>."
            ))),
        }
    }

    pub fn add(&mut self, text: &str) {
        if self.all.iter().all(|pin| pin.text != text) {
            self.last_number += 1;
            self.all.push(Pin { number: self.last_number, text: text.into() });
        }
    }

    pub fn remove(&mut self, number: usize) {
        self.withdrawn.extend(self.all.extract_if(.., |pin| pin.number == number));
    }

    /// Takes over the pins of a handoff document, which is where the model reads them. They keep their numbers.
    pub fn inherit(&mut self, pins: Vec<Pin>) {
        let nothing_untold = self.told_through == self.last_number;
        for pin in pins {
            self.last_number = self.last_number.max(pin.number.saturating_sub(1));
            self.add(&pin.text);
        }
        if nothing_untold {
            self.told_through = self.last_number;
        }
    }

    /// Counts as known what a delivered notice says. The pins may have changed again since it was written.
    pub fn delivered(&mut self, notice: &str) {
        let numbers = |tag| frame::find(notice, tag).filter_map(|found| found.attribute::<usize>("number"));
        self.told_through = numbers("ck-pin").fold(self.told_through, usize::max);
        self.withdrawn.retain(|pin| numbers("ck-unpinned").all(|number| number != pin.number));
    }
}

/// What the model has yet to hear about pins.
pub fn news(pins: &Pins) -> Option<Notice> {
    let unpinned = |pin: &Pin| frame("ck-unpinned", &[("number", pin.number.into())], &line(&pin.text, 100));
    let withdrawn: String = pins.withdrawn.iter().map(unpinned).collect();
    let added: String = pins.all.iter().filter(|pin| pin.number > pins.told_through).map(Pin::framed).collect();
    let mut parts = Vec::new();
    if !withdrawn.is_empty() {
        parts.push(format!("The user withdrew these pins, which no longer hold.\n{withdrawn}"));
    }
    if !added.is_empty() {
        parts.push(format!("The user pinned these words. They hold until they are unpinned.\n{added}"));
    }
    (!parts.is_empty()).then(|| Topic::Pins.notice("The pins changed", &parts.concat()))
}
