//! Tier 1: dropping what a terminal would not have shown, and runs of equal lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

const LEAST_RUN: usize = 3;

/// Colour and cursor sequences, and the title and link sequences that end in a bell or a string terminator.
static ESCAPES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)").unwrap());

pub fn fold(text: &str) -> String {
    let plain = if text.contains('\x1b') { ESCAPES.replace_all(text, "") } else { Cow::Borrowed(text) };
    let mut out = String::with_capacity(plain.len());
    let mut lines = plain.split_inclusive('\n').map(last_drawn).peekable();
    while let Some(line) = lines.next() {
        let mut count = 1;
        while lines.next_if_eq(&line).is_some() {
            count += 1;
        }
        // The text's last line may have no line end, and is still one of the run.
        let unended = lines.next_if(|next| !next.is_empty() && *next == line.trim_end_matches(['\r', '\n']));
        let run = count + usize::from(unended.is_some());
        match (run >= LEAST_RUN).then(|| format!("…[folded {run}x]\n")) {
            Some(mark) if mark.len() < line.len() * (count - 1) + unended.map_or(0, str::len) => {
                out.extend([line, &mark]);
            }
            _ => out.extend(std::iter::repeat_n(line, count).chain(unended)),
        }
    }
    out
}

/// What is left of a line that was redrawn with carriage returns. Those that end a Windows line are not redraws.
fn last_drawn(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n']).rfind('\r').map_or(line, |at| &line[at + 1..])
}
