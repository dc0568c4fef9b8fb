//! What a cut would keep, with no model asked and nothing written.

use super::Cutting;
use crate::error::Result;
use crate::plan::{Extent, Intent};
use crate::runtime::Engine;
use crate::runtime::session::Session;
use crate::text::Measured;
use crate::transcript::tokens_of;

pub struct Preview {
    pub checkpoint: String,
    pub replaced_items: usize,
    /// The newest items, which stay as they are.
    pub kept_items: usize,
    pub kept_tokens: Measured,
}

/// The cut that `/ctx rollover` would make now. A summary only adds to its checkpoint.
pub async fn preview(engine: &Engine, session: &Session) -> Result<Preview> {
    let intent = Intent::Rollover { goal: None };
    let transcript = session.transcript();
    transcript.check_cuttable()?;
    let checkpoint = Cutting::asked(engine, session, &intent, Extent::AllButLast)?.checkpoint(&intent).await?;
    let end = Extent::AllButLast.end(&transcript);
    let kept = &transcript.surface()[end..];
    Ok(Preview {
        checkpoint: checkpoint.text,
        replaced_items: transcript.surface().span(end).len(),
        kept_items: kept.len(),
        kept_tokens: transcript.meter().scale().measure(tokens_of(kept)),
    })
}
