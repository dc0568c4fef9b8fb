//! Lines with carriage returns inside. A progress meter redraws its line with them, but some programs end their lines
//! with them, so a frame is dropped only on a sign that the next one took its place.

use std::sync::LazyLock;

use regex::Regex;

/// A meter may start again for a new phase. A column of figures falls far more often than once in this many frames.
const FRAMES_PER_SETBACK: usize = 10;

static ERASE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[012]?K").unwrap());
/// A percentage, or a count out of a total.
static GAUGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+)? ?%|(?:^|[ (\[])[0-9]+ ?/ ?[0-9]+(?:$|[ )\]])").unwrap());
/// A rate, a time left or a spinner.
static METER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:B|it)/s|ETA |fps=|--:--|:[0-9]{2} +[0-9]+:[0-9]{2}:|[⠀-⣿]").unwrap());

/// `plain` is the line `raw` without its escape sequences. `None` if nothing in it was redrawn.
pub fn last_drawn(raw: &str, plain: &str) -> Option<String> {
    let body = plain.trim_end_matches(['\r', '\n']);
    if !body.contains('\r') {
        return None;
    }
    let is_erased = ERASE.is_match(raw) && !is_coloured_by_grep(raw);
    if !is_erased && !rises(body) {
        return None;
    }
    let mut drawn = String::new();
    let mut dropped = 0;
    let mut frames = frames(body).peekable();
    while let Some(frame) = frames.next() {
        match frames.peek() {
            Some(next) if is_erased || updates(frame, next) => dropped += 1,
            Some(_) => drawn.extend([frame, "\r"]),
            None => drawn += frame,
        }
    }
    drawn += &format!(" …[redrawn {dropped}x]{}", &plain[body.len()..]);
    (dropped > 0 && drawn.len() < plain.len()).then_some(drawn)
}

/// `grep --color` erases after each colour that it sets, which redraws nothing.
fn is_coloured_by_grep(raw: &str) -> bool {
    raw.contains("\x1b[m\x1b[K")
}

fn frames(line: &str) -> impl Iterator<Item = &str> {
    line.split('\r').filter(|frame| !frame.trim().is_empty())
}

/// Whether the line's gauges, if it has any, go up as a meter's do.
fn rises(line: &str) -> bool {
    let mut count = 0;
    let mut setbacks = 0;
    let mut last = 0.0;
    for reading in frames(line).filter_map(gauge) {
        count += 1;
        setbacks += usize::from(reading < last);
        last = reading;
    }
    setbacks * FRAMES_PER_SETBACK <= count
}

fn gauge(frame: &str) -> Option<f64> {
    let found = GAUGE.find(frame)?.as_str();
    found.trim_start_matches([' ', '(', '[']).split([' ', '%', '/']).next()?.parse().ok()
}

/// Whether `next` says what `frame` said, with newer figures at most.
fn updates(frame: &str, next: &str) -> bool {
    let is_meter = || GAUGE.is_match(frame) || METER.is_match(frame);
    frame == next || (letters(frame).eq(letters(next)) && is_meter())
}

fn letters(frame: &str) -> impl Iterator<Item = char> {
    frame.chars().filter(|character| character.is_alphabetic())
}
