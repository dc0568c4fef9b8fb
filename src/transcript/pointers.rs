//! The addresses of a transcript's events.

use super::Transcript;
use crate::format::{Seq, pointer};

impl Transcript {
    /// The address of an event, for this session's own model.
    pub fn pointer(&self, seq: Seq) -> String {
        pointer::to(seq)
    }

    /// The address of an event, for the model of a parent or a successor.
    pub fn pointer_from_afar(&self, seq: Seq) -> String {
        pointer::within(&self.session, seq)
    }
}
