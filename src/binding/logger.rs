//! Forwards `tracing` events to the host's logger.

use std::fmt::Write;
use std::sync::{Arc, Weak};

use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use parking_lot::Mutex;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber, field::Field};

use super::Callback;

/// A process has one subscriber, but may load the plugin many times. The newest load gets the lines.
static SINK: Mutex<Weak<Callback<()>>> = Mutex::new(Weak::new());

pub fn attach(log: &Arc<Callback<()>>) {
    tracing::subscriber::set_global_default(Forward(send)).ok();
    *SINK.lock() = Arc::downgrade(log);
}

fn send(line: String) {
    if let Some(sink) = SINK.lock().upgrade() {
        // With a handler for the result, a logger that throws is not an uncaught exception.
        sink.call_with_return_value(line, ThreadsafeFunctionCallMode::NonBlocking, |_, _| Ok(()));
    }
}

/// Passes on each event as one line: its level, a space and its message.
pub struct Forward(pub fn(String));

impl Subscriber for Forward {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() <= Level::INFO
    }

    fn event(&self, event: &Event) {
        let mut line = event.metadata().level().as_str().to_lowercase();
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| _ = write!(line, " {value:?}"));
        self.0(line);
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
