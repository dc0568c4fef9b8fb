//! The engine of dsh-context-keeper. It makes every decision; the JavaScript around it only translates.
//!
//! Requests come in through [`api`], and whatever the engine needs of DSH goes out through [`host::Host`].
//! All that it knows of a session is folded from the session's log, in [`transcript`].

mod api;
mod binding;
mod checkpoint;
mod commands;
mod doctor;
mod engine;
mod error;
mod handoff;
mod host;
mod json_file;
mod ladder;
mod notice;
mod recall;
mod session;
mod settings;
mod subagents;
#[cfg(test)]
mod tests;
mod text;
mod tools;
mod transcript;
mod views;

pub use binding::{Cancel, Keeper, build_stamp};
