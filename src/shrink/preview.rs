//! What stands in the window for a long result: its head, its tail, and the error lines between them.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

const ERROR_LINE_BYTES: usize = 240;
/// Room for the two marks around the middle.
const MARKS_BYTES: usize = 120;
/// Where a log repeats a few errors endlessly, the search for new ones stops here.
const MOST_LINES_TRIED: usize = 2000;

static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u:(?:error|exception|failed|failure|fatal|panic|panicked|traceback)\b)|(?-u:\bFAIL\b|ERR!|\bnot ok\b)|错误|失败|异常|錯誤|失敗|異常").unwrap()
});

/// At most `bytes` of the text, or a few hundred if that is more.
pub fn preview(whole: &str, bytes: usize) -> String {
    if whole.len() <= bytes {
        return whole.into();
    }
    let room = bytes.saturating_sub(MARKS_BYTES).max(200).min(whole.len());
    let (head, tail) =
        (whole_lines_of_head(text::head(whole, room * 9 / 20)), whole_lines_of_tail(text::tail(whole, room * 3 / 10)));
    let middle = &whole[head.len()..whole.len() - tail.len()];
    let errors = error_lines(middle, room - head.len() - tail.len());
    let gap = format!("{}[… {} bytes left out", if head.ends_with('\n') { "" } else { "\n" }, middle.len());
    if errors.is_empty() {
        format!("{head}{gap} …]\n{tail}")
    } else {
        format!("{head}{gap}; among them: …]\n{errors}[…]\n{tail}")
    }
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
