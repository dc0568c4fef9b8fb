//! What the `/ctx` subcommands that reach into history print.

use super::table::table;
use crate::api::history::HistoryReply;
use crate::search::{Hit, Hits};
use crate::settings::Language;

pub fn text(reply: &HistoryReply, _language: Language) -> String {
    match reply {
        HistoryReply::Search(hits) => search(hits),
    }
}

fn search(Hits { total, hits }: &Hits) -> String {
    let headline = match hits.len() {
        0 => return "Nothing in this session's history holds that text.".into(),
        shown if shown < *total => format!("Matches: {total}. These are the newest {shown}."),
        _ => format!("Matches: {total}."),
    };
    let row = |hit: &Hit| {
        let from = hit.tool.clone().unwrap_or_else(|| hit.role.to_string());
        let place = if hit.removed { "removed" } else { "in window" };
        [hit.seq.to_string(), from, place.into(), hit.snippet.clone()]
    };
    format!("{headline}\n\n{}", table(["Seq", "From", "Now", "Text"], hits.iter().map(row)))
}
