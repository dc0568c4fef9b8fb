//! Dropping what repeats or was redrawn, and the escape sequences that only a terminal reads.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::redraw::last_drawn;

const LEAST_RUN: usize = 3;
/// The first of the run, and the mark.
const LINES_OF_FOLDED_RUN: usize = 2;

/// Colour and cursor sequences, and the title and link sequences that end in a bell or a string terminator.
static ESCAPES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)").unwrap());

pub struct Folded {
    pub text: String,
    pub runs: Vec<Run>,
}

/// Equal lines, which now stand as the first of them and a mark.
#[derive(Clone, Copy)]
pub struct Run {
    /// Where the folded text goes on after the mark.
    pub end: usize,
    /// How many lines fewer the folded text has up to there.
    pub lines_dropped: usize,
}

pub fn fold(text: &str) -> Folded {
    let mut out = String::with_capacity(text.len());
    let mut runs = Vec::new();
    let mut lines_dropped = 0;
    let mut lines = text.split_inclusive('\n').map(as_drawn).peekable();
    while let Some(line) = lines.next() {
        let mut count = 1;
        while lines.next_if_eq(&line).is_some() {
            count += 1;
        }
        // The text's last line may have no line end, and is still one of the run.
        let unended = lines.next_if(|next| !next.is_empty() && *next == line.trim_end_matches(['\r', '\n']));
        let run = count + usize::from(unended.is_some());
        let repeated_bytes = line.len() * (count - 1) + unended.as_deref().map_or(0, str::len);
        match (run >= LEAST_RUN).then(|| format!("…[folded {run}x]\n")) {
            Some(mark) if mark.len() < repeated_bytes => {
                out.extend([&*line, &mark]);
                lines_dropped += run - LINES_OF_FOLDED_RUN;
                runs.push(Run { end: out.len(), lines_dropped });
            }
            _ => out.extend(std::iter::repeat_n(&*line, count).chain(unended.as_deref())),
        }
    }
    Folded { text: out, runs }
}

fn as_drawn(line: &str) -> Cow<'_, str> {
    let plain = if line.contains('\x1b') { ESCAPES.replace_all(line, "") } else { Cow::Borrowed(line) };
    last_drawn(line, &plain).map_or(plain, Cow::Owned)
}
