//! What a model is told: at the start of a new window or session, when it is asked for a summary, and in notices.

pub mod checkpoint;
pub mod handoff;
pub mod notices;
pub mod summary;
pub mod watchdog;
mod work;

pub use work::{Child, Job, Work};

use crate::format::frame::Frame;
use crate::format::{Attribute, Tag, Writer};

fn frame(tag: Tag, attributes: &[(Attribute, serde_json::Value)], body: &str) -> String {
    attributes.iter().fold(Frame::new(tag), |frame, (name, value)| frame.with(*name, value)).around(body)
}

fn framed(tag: Tag, by: Option<Writer>, body: &str) -> String {
    Frame::new(tag).with(Attribute::By, by).around_any(body)
}
