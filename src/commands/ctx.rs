//! `/ctx` and its subcommands.

use super::report;
use crate::checkpoint::{Goal, Intent, MAX_GOAL_CHARS, Writer};
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::ladder::{Cutting, Order};
use crate::session::Session;
use crate::text::{self, grouped};
use crate::transcript::Transcript;

const USAGE: &str =
    "Usage: /ctx [compact [focus] | rollover [goal] | pin <text> | unpin <n> | notes | search <text> | doctor]";

/// Pins are rebuilt by parsing logged commands with this, so what it accepts for them may only grow.
#[derive(Debug, PartialEq, Eq)]
pub enum CtxCommand<'a> {
    Status,
    Compact(&'a str),
    Rollover(&'a str),
    Pin(&'a str),
    Unpin(usize),
    Notes,
    Search(&'a str),
    Doctor,
}

impl<'a> CtxCommand<'a> {
    pub fn parse(input: &'a str) -> Result<Self> {
        let (word, rest) = text::first_word(input);
        let bad = |what: &str| Code::Invalid.because(format!("{what} {USAGE}"));
        Ok(match (text::head(word, 20).to_lowercase().as_str(), rest) {
            ("" | "status", "") => Self::Status,
            ("compact", focus) => Self::Compact(focus),
            ("rollover", goal) => Self::Rollover(goal),
            ("pin" | "search", "") => return Err(bad("Some text is needed.")),
            ("pin", words) => Self::Pin(words),
            ("unpin", number) => {
                Self::Unpin(number.trim_start_matches('#').parse().map_err(|_| bad("A pin's number is needed."))?)
            }
            ("notes" | "pins", "") => Self::Notes,
            ("search", query) => Self::Search(query),
            ("doctor", "") => Self::Doctor,
            _ => return Err(bad(&format!("{:?} is not understood.", text::line(input, 40)))),
        })
    }
}

pub async fn run(
    engine: &Engine,
    session: &Session,
    command: CtxCommand<'_>,
    command_id: Option<&str>,
) -> Result<String> {
    match command {
        CtxCommand::Status => Ok(report::status(&engine.config(), session)),
        CtxCommand::Doctor => Ok(report::doctor(&engine.config(), session)),
        CtxCommand::Notes => Ok(report::notes(&session.transcript())),
        CtxCommand::Search(query) => report::search(engine, session, query).await,
        CtxCommand::Compact(focus) => {
            cut(engine, session, Intent::Summary { focus: (!focus.is_empty()).then(|| focus.into()) }, command_id).await
        }
        CtxCommand::Rollover(goal) => {
            cut(engine, session, Intent::Rollover { goal: Goal::given(Writer::User, goal) }, command_id).await
        }
        // The host logs the command when it succeeds, and that record is the pin.
        CtxCommand::Pin(words) => {
            let transcript = session.transcript();
            transcript.check_writable()?;
            if let Some(pin) = transcript.ledger.pins.all.iter().find(|pin| pin.text == words) {
                return Ok(format!("That is pin {} already.", pin.number));
            }
            transcript.ledger.pins.check_room(words)?;
            Ok("Pinned. The model gets it with its next request, and again after every cut. /ctx notes lists the pins."
                .into())
        }
        CtxCommand::Unpin(number) => match session.transcript().ledger.pins.all.iter().find(|pin| pin.number == number)
        {
            Some(pin) => Ok(format!("Unpinned {number}: {}", text::line(&pin.text, 100))),
            None => Err(Code::Missing.because(format!("There is no pin {number}. /ctx notes lists the pins."))),
        },
    }
}

/// Cuts an idle session now, or queues the cut for a busy one's next step.
pub async fn cut(engine: &Engine, session: &Session, intent: Intent, command_id: Option<&str>) -> Result<String> {
    let words = match &intent {
        Intent::Summary { focus } => focus.as_deref(),
        Intent::Rollover { goal } => goal.as_ref().map(|goal| goal.text.as_str()),
    };
    if words.is_some_and(|words| words.chars().count() > MAX_GOAL_CHARS) {
        return Err(Code::Invalid.because(format!("A focus or a goal holds at most {MAX_GOAL_CHARS} characters.")));
    }
    let has_goal = matches!(intent, Intent::Rollover { goal: Some(_) });
    let queue = |intent| {
        session.update(|state| state.ladder.order = Some(Order { intent, waiter: None }));
        Ok("The agent is working, so the cut is queued for its next step.".into())
    };
    session.transcript().check_cuttable()?;
    if session.transcript().is_running() {
        return queue(intent);
    }
    let cut = match Cutting::asked(engine, session, &intent, Transcript::last_start) {
        Ok(_) => engine.host.cut_idle(&session.id, &intent, command_id).await,
        Err(error) => Err(error),
    };
    engine.session(&session.id).await?;
    let transcript = session.transcript();
    match (cut, transcript.window().opening) {
        (Ok(cut), Some(opening)) => Ok(format!(
            "{} Replaced {} items: {} → {} tokens. All of it can still be searched.",
            if matches!(intent, Intent::Summary { .. }) { "Compacted." } else { "A new window is open." },
            cut.items,
            grouped(opening.tokens_before),
            grouped(opening.tokens_after),
        )),
        (Ok(_), None) => Err(Code::Failed.because("The host reported a cut, but its log shows none.")),
        (Err(error), _) if error.code == Code::Busy && transcript.is_running() => queue(intent),
        (Err(error), _) if error.code == Code::Nothing => {
            let goal = if has_goal { " The model was not given the goal: send it as a message." } else { "" };
            Ok(format!("Nothing was cut: it would free nothing. {error}{goal}"))
        }
        (Err(error), _) => Err(error),
    }
}
