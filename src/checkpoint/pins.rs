//! Pins: words of the user's that stand whole in every checkpoint. Only a command, which the user types, changes them.

use serde::Serialize;

use crate::error::{Code, Result};
use crate::notice::{Notice, Topic};
use crate::text::frame::frame;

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
    /// Pins that the model was told of, and does not yet know to be gone.
    withdrawn: Vec<Pin>,
}

impl Pin {
    pub fn framed(&self) -> String {
        frame("ck-pin", &[("number", self.number.into())], &self.text)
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
        let removed = self.all.extract_if(.., |pin| pin.number == number);
        self.withdrawn.extend(removed.filter(|pin| pin.number <= self.told_through));
    }

    /// Takes over the pins of a handoff document, which is where the model reads them.
    pub fn inherit(&mut self, texts: Vec<String>) {
        let nothing_untold = self.told_through == self.last_number;
        for text in texts {
            self.add(&text);
        }
        if nothing_untold {
            self.told_through = self.last_number;
        }
    }

    pub fn told(&mut self) {
        self.told_through = self.last_number;
        self.withdrawn.clear();
    }
}

/// What the model has yet to hear about pins.
pub fn news(pins: &Pins) -> Option<Notice> {
    let added: String = pins.all.iter().filter(|pin| pin.number > pins.told_through).map(Pin::framed).collect();
    let withdrawn: Vec<_> = pins.withdrawn.iter().map(|pin| pin.number.to_string()).collect();
    let mut parts = Vec::new();
    if !added.is_empty() {
        parts.push(format!("The user pinned these words. They hold until they are unpinned.\n{added}"));
    }
    if !withdrawn.is_empty() {
        parts.push(format!("The user withdrew these pins, which no longer hold: number {}.", withdrawn.join(", ")));
    }
    (!parts.is_empty()).then(|| Topic::Pins.notice("The pins changed", &parts.concat()))
}
