//! The requests that the host makes of the engine.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json, to_value};

use crate::checkpoint::{Goal, Intent, Writer};
use crate::commands::{self, COMMANDS};
use crate::doctor::{Survey, TELLTALES};
use crate::engine::Engine;
use crate::error::Result;
use crate::ladder::{self, StepReply};
use crate::session::Session;
use crate::subagents::watchdog;
use crate::tools::{self, Tool};
use crate::transcript::{Message, News, Route, Seq};
use crate::{checkpoint, views};

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Survey(Survey),
    BeforeStep {
        session: String,
        incoming: Vec<Message>,
        route: Option<Route>,
        news: Option<Box<News>>,
    },
    TurnStopping {
        session: String,
        #[serde(default)]
        awaited: bool,
    },
    CatchUp {
        session: String,
    },
    Overflow {
        session: String,
    },
    Checkpoint {
        session: String,
        through: Seq,
        intent: Option<Intent>,
    },
    Command {
        session: String,
        name: String,
        input: String,
        command_id: Option<String>,
    },
    Tool {
        session: String,
        name: String,
        #[serde(default)]
        arguments: Value,
    },
    View {
        endpoint: String,
        #[serde(default)]
        payload: Value,
    },
    Notes {
        session: String,
    },
    Windows {
        session: String,
    },
    Rollover {
        session: String,
        goal: String,
    },
}

pub async fn handle(engine: &Arc<Engine>, request: Request) -> Result<Value> {
    Ok(match request {
        Request::Survey(survey) => {
            engine.surveyed(survey);
            catalog(&engine.config().survey)
        }
        Request::BeforeStep { session, incoming, route, news } => {
            let session = engine.sessions.open(&*engine.host, &session, news.map(|news| *news)).await?;
            to_value(before_step(engine, &session, &incoming, route).await)?
        }
        Request::TurnStopping { session, awaited } => {
            let session = engine.session(&session).await?;
            ladder::turn_stopping(engine, &session).await;
            watchdog::turn_stopping(engine, &session, awaited).await?;
            Value::Null
        }
        Request::CatchUp { session } => engine.session(&session).await.map(|_| Value::Null)?,
        Request::Overflow { session } => ladder::overflow(engine, &engine.session(&session).await?).await?.into(),
        Request::Checkpoint { session, through, intent } => {
            to_value(ladder::checkpoint_for_host(engine, &*engine.session(&session).await?, through, intent).await?)?
        }
        Request::Command { session, name, input, command_id } => {
            match commands::run(engine, &session, &name, &input, command_id.as_deref()).await {
                Ok(text) => json!({ "kind": "success", "text": text }),
                Err(error) => json!({ "kind": "error", "text": error.message }),
            }
        }
        Request::Tool { session, name, arguments } => tools::run(engine, &session, &name, arguments).await?,
        Request::View { endpoint, payload } => views::answer(engine, &endpoint, payload).await?,
        Request::Notes { session } => {
            to_value(engine.session(&session).await?.transcript().ledger.notes.newest_first())?
        }
        Request::Windows { session } => to_value(&engine.session(&session).await?.transcript().windows)?,
        Request::Rollover { session, goal } => {
            let intent = Intent::Rollover { goal: Goal::given(Writer::Plugin, &goal) };
            commands::cut(engine, &*engine.session(&session).await?, intent, None).await?.into()
        }
    })
}

async fn before_step(
    engine: &Arc<Engine>,
    session: &Arc<Session>,
    incoming: &[Message],
    route: Option<Route>,
) -> StepReply {
    session.state().step_notes = None;
    if session.transcript().check_writable().is_err() {
        return StepReply::default();
    }
    let stranded = session.transcript().inbox.stranded.clone();
    let arriving: Vec<_> = stranded.iter().map(|queued| &*queued.message).chain(incoming).collect();
    let mut notices = watchdog::tell_parent(engine, session, &arriving).await;
    notices.extend(checkpoint::pins::news(&session.transcript().ledger.pins));
    ladder::before_step(engine, session, incoming, route, notices).await
}

fn catalog(survey: &Survey) -> Value {
    let commands: Vec<_> = COMMANDS.iter().filter(|command| survey.may_claim(command.name)).collect();
    let tools: Vec<_> =
        Tool::ALL.iter().filter(|tool| survey.may_claim(tool.name())).map(|tool| tool.definition()).collect();
    let services: Vec<_> = ["newWindows"].into_iter().filter(|name| survey.may_claim(name)).collect();
    let telltales = TELLTALES.map(|(tool, _)| tool.name());
    json!({ "commands": commands, "tools": tools, "services": services, "telltales": telltales })
}
