//! What stands in the window for a long result: its head, its tail, and an outline or the error lines between.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::noise::is_log;
use super::outline::{Landmark, outline};
use super::place::Numbering;
use crate::text;

const ERROR_LINE_BYTES: usize = 240;
/// Room for the two marks around the middle.
const MARKS_BYTES: usize = 120;
const LEAST_ROOM: usize = 200;
/// The rest of a log's preview is for its error lines.
const LOG_HEAD_SHARE: f64 = 0.45;
const LOG_TAIL_SHARE: f64 = 0.3;
/// A file that is not named is taken to be unchanged or to have no hit, so the files may take most of the room.
const MOST_FILES_SHARE: f64 = 0.8;
/// Fewer may be a chance likeness in some other kind of text.
const LEAST_FILES: usize = 3;
/// For headings and error lines together.
const MOST_HEADINGS_SHARE: f64 = 0.2;
/// The gap that is left in the end may open on a file that the measured one did not.
const OUTLINE_SLACK_BYTES: usize = 300;
/// Where a log repeats a few errors endlessly, the search for new ones stops here.
const MOST_LINES_TRIED: usize = 2000;

static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u:(?:error|exception|failed|failure|fatal|panic|panicked|traceback)\b)|(?-u:\bFAIL\b|ERR!|\bnot ok\b)|错误|失败|异常|錯誤|失敗|異常").unwrap()
});

/// At most `bytes` of the text, or a few hundred if that is more.
pub fn preview(whole: &str, numbering: Numbering, bytes: usize) -> String {
    if whole.len() <= bytes {
        return whole.into();
    }
    let room = bytes.saturating_sub(MARKS_BYTES).max(LEAST_ROOM).min(whole.len());
    let (gap, among) = if is_log(whole) { gap_of_log(whole, room) } else { gap_of_content(whole, numbering, room) };
    let head = &whole[..gap.start];
    let tail = &whole[gap.end..];
    let line_end = if head.ends_with('\n') { "" } else { "\n" };
    let mark = format!("{line_end}[… {} bytes left out{}", gap.len(), numbering.place(whole, gap));
    if among.is_empty() {
        format!("{head}{mark} …]\n{tail}")
    } else {
        format!("{head}{mark}; among them: …]\n{among}[…]\n{tail}")
    }
}

/// What to leave out, and the lines to show of it.
fn gap_of_log(whole: &str, room: usize) -> (Range<usize>, String) {
    let gap = between(whole, text::share(room, LOG_HEAD_SHARE), text::share(room, LOG_TAIL_SHARE));
    let errors = error_lines(&whole[gap.clone()], room - (whole.len() - gap.len()));
    (gap, errors)
}

/// The ends get all the room that the outline does not need.
fn gap_of_content(whole: &str, numbering: Numbering, room: usize) -> (Range<usize>, String) {
    let gap_beside = |outline_bytes: usize| between(whole, (room - outline_bytes) / 2, (room - outline_bytes) / 2);
    let describe = |gap: Range<usize>, bytes: usize| {
        let files = outline(whole, gap.clone(), numbering, Landmark::File, bytes);
        let bytes_left = (bytes - files.len()).min(text::share(room, MOST_HEADINGS_SHARE));
        if files.lines().count() >= LEAST_FILES {
            return files;
        }
        let errors = error_lines(&whole[gap.clone()], bytes_left / 2);
        let headings = outline(whole, gap, numbering, Landmark::Heading, bytes_left - errors.len());
        [files, headings, errors].concat()
    };
    let most_bytes = text::share(room, MOST_FILES_SHARE);
    let needed = describe(gap_beside(most_bytes), most_bytes).len();
    let reserved = if needed == 0 { 0 } else { (needed + OUTLINE_SLACK_BYTES).min(most_bytes) };
    let gap = gap_beside(reserved);
    let among = describe(gap.clone(), reserved);
    (gap, among)
}

/// What lies between a head and a tail of at most these sizes.
fn between(whole: &str, head_bytes: usize, tail_bytes: usize) -> Range<usize> {
    let head = whole_lines_of_head(text::head(whole, head_bytes));
    let tail = whole_lines_of_tail(text::tail(whole, tail_bytes));
    head.len()..whole.len() - tail.len()
}

/// Ends the head at a line's end where that loses less than half of it. A CRLF is never split.
fn whole_lines_of_head(head: &str) -> &str {
    head.rfind('\n').filter(|&at| at > head.len() / 2).map_or(head.trim_end_matches('\r'), |at| &head[..=at])
}

fn whole_lines_of_tail(tail: &str) -> &str {
    tail.find('\n').filter(|&at| at < tail.len() / 2).map_or(tail, |at| &tail[at + 1..])
}

/// The first distinct lines that speak of trouble.
fn error_lines(middle: &str, bytes: usize) -> String {
    let (mut out, mut seen, mut from) = (String::new(), HashSet::new(), 0);
    for _ in 0..MOST_LINES_TRIED {
        let Some(found) = TROUBLE.find_at(middle, from) else { break };
        let start = middle[..found.start()].rfind('\n').map_or(0, |at| at + 1);
        from = middle[found.end()..].find('\n').map_or(middle.len(), |at| found.end() + at);
        let line = text::around(&middle[start..from], found.start() - start, ERROR_LINE_BYTES).1.trim_end();
        if out.len() + line.len() >= bytes {
            break;
        }
        if seen.insert(line) {
            out.extend([line, "\n"]);
        }
    }
    out
}
