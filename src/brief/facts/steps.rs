//! What the model said between its calls, and what came of the calls, a line for each.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Fact, Scope, Section, Shape};
use crate::brief::budget::worth::VITAL;
use crate::format::frame::Frame;
use crate::format::Tag;
use crate::text::{self, Estimated, path};
use crate::transcript::{Access, Beat, Call, Effect, Item, ToolResult};

/// Older steps are not looked at.
const HORIZON: Estimated = Estimated(400_000);
const COMMAND_CHARS: usize = 160;
/// How much of the end of a command's output is shown.
const OUTPUT_BYTES: usize = 200;
const REMARK_BYTES: usize = 500;
/// A shorter remark mostly announces the next call.
const TELLING_REMARK_BYTES: usize = 200;
/// The most of another tool's result that is ever shown, and what usually is.
const MOST_RESULT_BYTES: usize = 3200;
const RESULT_BYTES: usize = 400;

/// When it has just happened.
const REMARK_WORTH: f64 = 3.0;
const CHECK_WORTH: f64 = 3.0;
const FAILURE_WORTH: f64 = 1.2;
const OTHER_TOOL_WORTH: f64 = 1.5;
const CHANGE_WORTH: f64 = 1.0;
const COMMAND_WORTH: f64 = 0.6;
/// What is left of a step's worth once a later one has done the same again.
const REPEATED: f64 = 0.15;

/// A command whose ending says how the work stands.
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    let checks = r"tests?|pytest|jest|vitest|build|lint|check|typecheck|tsc|clippy|vet|ruff|mypy|pyright|make|ci";
    Regex::new(&format!(r"(?-u:(^|[\s:;&|(])({checks})([\s:;&|)]|$)|git (commit|push|merge|rebase)|gh pr (create|merge))")).unwrap()
});

/// The steps that have been told, which are the later ones.
#[derive(Default)]
pub struct Steps<'a> {
    done_later: HashSet<(&'a str, usize)>,
}

/// One line, the size at which it says what it has to say, and its worth.
struct Line {
    text: String,
    natural_bytes: usize,
    worth: f64,
}

impl<'a> Steps<'a> {
    /// Steps have to be given from the newest back.
    pub fn fact(&mut self, scope: &Scope, beat: &'a Beat, section: Section, answers_the_user: bool) -> Option<Fact<'a>> {
        if scope.age(beat.point) > HORIZON {
            return None;
        }
        let whole_at = scope.pointer(beat.item.seq);
        let line = match beat.item.result() {
            Some(result) => self.call(beat, result)?,
            None if beat.origin.is_some() => Line { text: beat.text().into(), natural_bytes: beat.text().len(), worth: CHANGE_WORTH },
            None => remark(beat.text()),
        };
        let worth = if answers_the_user { VITAL } else { line.worth * scope.recency(beat.point) };
        let shape = Shape::Step { whole_at };
        Some(Fact::new(section, Frame::new(Tag::Steps), line.text, shape, |claim| claim.graded(line.natural_bytes, worth)))
    }

    fn call(&mut self, beat: &'a Beat, result: &'a ToolResult) -> Option<Line> {
        let call = &result.call;
        if call.tool().is_some() || call.touches_credentials() {
            return None;
        }
        let subject = call.subject.as_deref().unwrap_or(&call.arguments);
        // A file that is changed again in a later turn is news in both.
        let occasion = if call.file().is_some() { beat.point.turn } else { 0 };
        let mut line = match &call.effect {
            Some(Effect::Shell) => command(subject, &beat.item, result.error),
            Some(Effect::File(file)) if file.access == Access::Read || result.error => return None,
            Some(Effect::File(file)) => {
                let verb = if file.access == Access::Write { "wrote" } else { "edited" };
                let text = format!("> {verb} {}", text::one_line(path::file_name(&file.path)));
                return self.done_later.insert((subject, occasion)).then(|| Line::whole(text, CHANGE_WORTH));
            }
            Some(Effect::Search | Effect::Bookkeeping) => return None,
            _ => other_tool(call, &beat.item, result.error),
        };
        if !self.done_later.insert((subject, occasion)) {
            line.worth *= REPEATED;
        }
        Some(line)
    }
}

impl Line {
    fn whole(text: String, worth: f64) -> Self {
        Self { natural_bytes: text.len(), text, worth }
    }
}

fn remark(words: &str) -> Line {
    let text = format!("- {}", text::one_line(words));
    let fullness = (text.len() as f64 / TELLING_REMARK_BYTES as f64).min(1.0);
    Line { text, natural_bytes: REMARK_BYTES, worth: REMARK_WORTH * fullness }
}

fn command(command: &str, output: &Item, is_error: bool) -> Line {
    let worth = match (CHECK.is_match(command), is_error) {
        (true, _) => CHECK_WORTH,
        (false, true) => FAILURE_WORTH,
        (false, false) => COMMAND_WORTH,
    };
    let failed = if is_error { "failed: " } else { "" };
    Line::whole(format!("$ {} → {failed}{}", text::line(command, COMMAND_CHARS), ending_of(output)), worth)
}

/// The last lines of an output, which is where a command gives its verdict.
fn ending_of(output: &Item) -> String {
    let own_words = output.own_text().trim();
    let tail = text::tail(own_words, OUTPUT_BYTES);
    if tail.len() == own_words.len() {
        return text::one_line(tail);
    }
    let whole_lines = tail.split_once('\n').map_or(tail, |(_, rest)| rest);
    format!("… {}", text::one_line(whole_lines))
}

fn other_tool(call: &Call, result: &Item, is_error: bool) -> Line {
    let failed = if is_error { "failed: " } else { "" };
    let opening = text::one_line(text::head(result.own_text(), 2 * MOST_RESULT_BYTES));
    let text = format!("> {} → {failed}{}", call.label(), text::head(&opening, MOST_RESULT_BYTES));
    let fullness = (opening.len() as f64 / TELLING_REMARK_BYTES as f64).min(1.0);
    Line { text, natural_bytes: RESULT_BYTES, worth: OTHER_TOOL_WORTH * fullness }
}

/// A call as a whole, less the arguments of one that may hold credentials.
pub fn spelled_call(call: &Call) -> String {
    match call.file() {
        _ if !call.touches_credentials() => format!("{} {}", call.name, call.arguments),
        Some((_, path)) => format!("{} {path}", call.name),
        None => format!("{}, on a file of credentials", call.name),
    }
}
