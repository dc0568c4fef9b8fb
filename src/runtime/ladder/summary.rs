//! Asking a model for a summary.

use std::sync::Arc;
use std::time::Duration;

use crate::brief::summary as prompts;
use crate::error::{Code, Result};
use crate::format::Seq;
use crate::host::{Completion, Host};
use crate::phrase::Phrase;
use crate::plan::summary::{Attempt, Form, Retry, Summariser};
use crate::runtime::session::{Ladder, Session, Summary, Wait};
use crate::runtime::{Engine, epoch_millis};
use crate::settings::Route;
use crate::text::Estimated;
use crate::transcript::{Item, tokens_of};

/// For one request. A model that thinks at length needs minutes; a looping one never ends.
const DEADLINE: Duration = Duration::from_secs(300);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

/// A summary of the surface up to `through`. The page shows meanwhile that one is under way.
pub async fn summarise(
    engine: &Engine,
    session: &Session,
    through: Seq,
    focus: Option<&str>,
    wait: Wait,
) -> Result<Summary> {
    let show = |since| session.ladder().change(|ladder| ladder.set_summarizing(wait, since));
    show(Some(epoch_millis()));
    scopeguard::defer!(show(None));
    let cancellation = session.ladder().read(Ladder::cancellation);
    let summary = cancellation.run_until_cancelled(by_any_model(engine, session, through, focus)).await;
    summary.unwrap_or_else(|| Err(Code::Cancelled.because(Phrase::SummaryCancelled)))
}

async fn by_any_model(engine: &Engine, session: &Session, through: Seq, focus: Option<&str>) -> Result<Summary> {
    if let Some(target) = usable_target(engine).await {
        let named = Phrase::SummaryModelIs(format!("{}/{}", target.provider, target.model));
        let summary = summarise_by(engine, session, through, focus, Some(target)).await;
        return summary.map_err(|error| match error.code {
            Code::Summary => error.code.because(error.message.followed_by(named)),
            _ => error,
        });
    }
    let switching_to = session.ladder().read(|ladder| ladder.state().switching_to().cloned());
    match summarise_by(engine, session, through, focus, None).await {
        // The old model has the history cached, but the user may be leaving it because it has stopped answering.
        Err(error) if error.code == Code::Summary && switching_to.is_some() => {
            summarise_by(engine, session, through, focus, switching_to).await
        }
        result => result,
    }
}

/// The model of `summaryTarget`, unless the host has no such provider. The doctor then says so.
async fn usable_target(engine: &Engine) -> Option<Route> {
    let target = engine.settings().values().summary_target.clone()?;
    let offer = engine.refresh_offer().await;
    offer.check_provider(&target.provider).is_ok().then_some(target)
}

/// By `target`, or else by the session's own model.
async fn summarise_by(
    engine: &Engine,
    session: &Session,
    through: Seq,
    focus: Option<&str>,
    target: Option<Route>,
) -> Result<Summary> {
    let (job, mut attempt) = Job::prepare(engine, session, through, focus, target).await?;
    loop {
        match job.run(&attempt).await {
            Ok(summary) => return Ok(summary),
            // The session was unloaded, which no retry mends. Whoever asked may load it again.
            Err(error) if error.code == Code::Missing => return Err(error),
            Err(error) => {
                if attempt.failed(error)? == Retry::AfterPause {
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
            }
        }
    }
}

struct Job<'a> {
    host: &'a dyn Host,
    session: &'a Session,
    route: Route,
    span: Vec<Arc<Item>>,
    instruction: String,
}

impl<'a> Job<'a> {
    async fn prepare(
        engine: &'a Engine,
        session: &'a Session,
        through: Seq,
        focus: Option<&str>,
        target: Option<Route>,
    ) -> Result<(Self, Attempt)> {
        let settings = engine.settings();
        let transcript = session.transcript();
        let last = transcript.surface().position(through).ok_or(Code::Changed.because(Phrase::ChangedBeforeSummary))?;
        let span = transcript.surface().span(last + 1).to_vec();
        let route = target.or(transcript.route().cloned()).ok_or(Code::Summary.because(Phrase::NoModelYet))?;
        let is_own = transcript.route() == Some(&route);
        let summariser = Summariser {
            model: if is_own { transcript.model() } else { engine.host().model(&route).await? },
            is_own,
            retries: settings.policy(transcript.route()).compaction_retries,
        };
        let instruction = prompts::instruction(settings.values().summary_guidance.as_deref(), focus);
        let attempt = Attempt::first(&transcript, &span, &instruction, &summariser);
        Ok((Self { host: engine.host(), session, route, span, instruction }, attempt))
    }

    async fn run(&self, attempt: &Attempt) -> Result<Summary> {
        let instruction = prompts::with_word_limit(&self.instruction, attempt.words());
        let mut summary = Summary { text: String::new(), route: self.route.clone(), usage: None };
        match attempt.form() {
            Form::Warm => self.ask(attempt, self.span.last().map(|item| item.seq), instruction, &mut summary).await?,
            Form::Parts(size) => {
                for part in prompts::parts(&self.session.transcript(), &self.span, size.bytes()) {
                    let prompt = prompts::prompt_for_part(&summary.text, &part, &instruction);
                    self.ask(attempt, None, prompt, &mut summary).await?;
                }
            }
        }
        if Estimated::of(&summary.text) >= tokens_of(&self.span) {
            return Err(Code::Summary.because(Phrase::SummaryNotSmaller));
        }
        Ok(summary)
    }

    async fn ask(&self, attempt: &Attempt, through: Option<Seq>, prompt: String, summary: &mut Summary) -> Result<()> {
        let request = Completion {
            session: self.session.id().into(),
            route: self.route.clone(),
            max_tokens: attempt.allowance(),
            through,
            prompt,
        };
        let late = |_| Code::Summary.because(Phrase::SummaryLate(DEADLINE.as_secs()));
        let reply = tokio::time::timeout(DEADLINE, self.host.complete(&request)).await.map_err(late)??;
        summary.text = reply.summary()?.into();
        if let Some(usage) = reply.usage {
            *summary.usage.get_or_insert_default() += usage;
        }
        Ok(())
    }
}
