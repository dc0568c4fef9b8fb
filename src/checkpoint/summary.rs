//! Asking a model for a summary, and refusing a bad one.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Code, Error, Result};
use crate::host::{Completed, Completion, Host, Model};
use crate::recall::marker::address;
use crate::session::Session;
use crate::settings::Settings;
use crate::text::frame::frame;
use crate::text::{self, Tokens, bytes_in, share, tokens_in};
use crate::transcript::{Item, Route, Seq, Usage, tokens_of};

const INSTRUCTION: &str = include_str!("summary.md");
/// For one request. A model that thinks at length needs minutes; a looping one never ends.
const DEADLINE: Duration = Duration::from_secs(300);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// Assumed of a model that does not state its window.
pub const ASSUMED_WINDOW: Tokens = 128_000;
const LEAST_PART_TOKENS: Tokens = 500;
/// How often the host may remove the cause of a failure before that counts as one.
const MOST_RECOVERIES: usize = 4;
const CUT_OFF: &str = "it was cut off at the output limit.";

#[derive(Clone, Debug)]
pub struct Summary {
    pub text: String,
    pub route: Route,
    pub usage: Option<Usage>,
}

/// How the span is shown to the summariser.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The session's own prompt, which the provider has cached.
    Warm,
    /// As plain text with no tools and no images, in parts of at most this many tokens.
    Parts(Tokens),
}

struct Job<'a> {
    host: &'a dyn Host,
    session: &'a str,
    route: Route,
    span: Vec<Arc<Item>>,
    max_tokens: Tokens,
    instruction: String,
}

/// A summary of the surface up to `through`, by `target` or else by the session's own model.
pub async fn summarise(
    host: &dyn Host,
    settings: &Settings,
    session: &Session,
    through: Seq,
    focus: Option<&str>,
    target: Option<Route>,
) -> Result<Summary> {
    let (own_route, own_model, span, warm_tokens, caution) = {
        let transcript = session.transcript();
        let end = transcript
            .position(through)
            .ok_or_else(|| Code::Changed.because("The history changed before it was summarised."))?;
        let span = transcript.surface[transcript.first_cuttable().min(end)..=end].to_vec();
        let route = transcript.route().cloned();
        let warm_tokens = transcript.meter.scaled(transcript.fixed_tokens() + tokens_of(&span));
        (route, transcript.model(), span, warm_tokens, transcript.meter.caution())
    };
    let route = target.or(own_route.clone());
    let route =
        route.ok_or_else(|| Code::Summary.because("The session has made no request yet, so it has no model."))?;
    let is_own = own_route.as_ref() == Some(&route);
    let Model { window, max_tokens: allowance } = if is_own { own_model } else { host.model(&route).await? };
    let window = window.unwrap_or(ASSUMED_WINDOW);
    // A provider may refuse more than the route's own allowance, so more is asked for only after a cut-off reply.
    let max_tokens = allowance.unwrap_or(8192).clamp(2048, 16_384).min(window / 8);

    let mut instruction = INSTRUCTION.to_owned();
    for (lead, words) in [
        ("Also follow this", settings.summary_guidance.as_deref()),
        ("The user wants the summary to dwell on this", focus),
    ] {
        instruction.extend(words.map(|words| format!("\n{lead}:\n{}", frame("ck-guidance", &[], words))));
    }
    let overhead = tokens_in(instruction.len()) + 100 + max_tokens;
    // Each part also carries the summary so far, and a fifth is left for error in the estimate.
    let part_tokens = share(window.saturating_sub(overhead + max_tokens), 0.8 / caution).max(LEAST_PART_TOKENS);
    let fits = warm_tokens + overhead <= window;
    let mut form = if is_own && fits { Form::Warm } else { Form::Parts(part_tokens) };
    let has_media = span.iter().any(|item| item.media > 0);
    let mut job = Job { host, session: &session.id, route, span, max_tokens, instruction };

    let (mut retries, mut words) = (settings.policy(own_route.as_ref()).compaction_retries, (max_tokens / 5).min(1200));
    let mut recoveries = 0;
    loop {
        let error = match job.attempt(form, words).await {
            Ok(summary) => return Ok(summary),
            Err(error) => error,
        };
        form = match (error.code, form) {
            (Code::Cancelled | Code::Changed | Code::Images, _) => return Err(error),
            (Code::Recovered, _) if recoveries < MOST_RECOVERIES => {
                recoveries += 1;
                form
            }
            (Code::Overflow, Form::Warm) => Form::Parts(part_tokens),
            (Code::Overflow, Form::Parts(tokens)) if tokens > part_tokens / 8 => Form::Parts(tokens / 2),
            _ if retries == 0 => return Err(Code::Summary.because(format!("The summary failed: {error}"))),
            (code, _) => {
                (retries, words) = (retries - 1, words * 2 / 3);
                tokio::time::sleep(RETRY_PAUSE).await;
                if error.message == CUT_OFF {
                    job.max_tokens = (2 * job.max_tokens).min(window / 4);
                }
                // A model that went on with the task is asked again with no tools in sight, and a route that may have
                // refused the images, without them.
                let plainly = form == Form::Warm && (code == Code::Refused || (code == Code::Failed && has_media));
                if plainly { Form::Parts(part_tokens) } else { form }
            }
        };
    }
}

impl Job<'_> {
    async fn attempt(&self, form: Form, words: usize) -> Result<Summary> {
        let instruction = format!("{}\nUse at most {words} words.", self.instruction);
        let mut summary = Summary { text: String::new(), route: self.route.clone(), usage: None };
        match form {
            Form::Warm => self.ask(self.span.last().map(|item| item.seq), &instruction, &mut summary).await?,
            Form::Parts(tokens) => {
                for part in parts(&self.span, bytes_in(tokens)) {
                    let earlier =
                        if summary.text.is_empty() { String::new() } else { frame("ck-summary", &[], &summary.text) };
                    let prompt = format!("{earlier}{}\n{instruction}", frame("ck-history", &[], &part));
                    self.ask(None, &prompt, &mut summary).await?;
                }
            }
        }
        if tokens_in(summary.text.len()) >= tokens_of(&self.span) {
            return Err(Code::Summary.because("it was no smaller than the history."));
        }
        Ok(summary)
    }

    async fn ask(&self, through: Option<Seq>, prompt: &str, summary: &mut Summary) -> Result<()> {
        let request =
            Completion { session: self.session, route: &self.route, max_tokens: self.max_tokens, through, prompt };
        let late = |_| Code::Summary.because(format!("the model gave no answer in {} seconds.", DEADLINE.as_secs()));
        let reply = tokio::time::timeout(DEADLINE, self.host.complete(&request)).await.map_err(late)??;
        if let Some(error) = fault(&reply) {
            return Err(error);
        }
        summary.text = reply.text.trim().into();
        if let Some(Usage { input, cached, output }) = reply.usage {
            let total = summary.usage.get_or_insert_default();
            *total = Usage { input: total.input + input, cached: total.cached + cached, output: total.output + output };
        }
        Ok(())
    }
}

fn fault(reply: &Completed) -> Option<Error> {
    Some(match reply.finish.as_str() {
        "tool-calls" => Code::Refused.because("the model called a tool instead."),
        "max-tokens" => Code::Summary.because(CUT_OFF),
        "stop" if reply.text.trim().is_empty() => Code::Summary.because("it was blank."),
        "stop" if is_looping(&reply.text) => Code::Summary.because("it repeats itself."),
        "stop" => return None,
        other => Code::Summary.because(format!("the reply ended with {other:?}.")),
    })
}

/// Whether under a tenth of the text's 32-byte stretches are distinct. In prose nearly all are.
fn is_looping(text: &str) -> bool {
    text.len() > 1000 && text.as_bytes().windows(32).collect::<HashSet<_>>().len() < text.len() / 10
}

/// The span as plain text, in parts of about `bytes`. An item is never split: one that is too large is clipped.
fn parts(span: &[Arc<Item>], bytes: usize) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for item in span {
        let (at, images) = (address(item.seq), "[image] ".repeat(item.media));
        let whole = item.whole();
        let text = format!("[{} {at}]\n{images}{}\n\n", text::name_of(item.role()), text::clip(&whole, bytes, &at));
        match parts.last_mut().filter(|part| part.len() + text.len() <= bytes) {
            Some(part) => *part += &text,
            None => parts.push(text),
        }
    }
    parts
}
