//! Measuring and shortening text. Nothing here splits a character.

pub mod frame;
pub mod table;

use std::borrow::Cow;

pub type Tokens = usize;

/// An estimate at 3.5 UTF-8 bytes a token. Counting bytes makes a Chinese character 0.86 tokens, not 0.25.
pub fn tokens_in(bytes: usize) -> Tokens {
    (bytes * 2).div_ceil(7)
}

pub fn bytes_in(tokens: Tokens) -> usize {
    tokens * 7 / 2
}

pub fn share(amount: usize, ratio: f64) -> usize {
    (amount as f64 * ratio) as usize
}

pub fn floor_boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rev().find(|&index| text.is_char_boundary(index)).unwrap_or(0)
}

/// The start of the text, in at most `bytes`.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..floor_boundary(text, bytes)]
}

/// The end of the text, in at most `bytes`.
pub fn tail(text: &str, bytes: usize) -> &str {
    let start = (text.len().saturating_sub(bytes)..text.len()).find(|&index| text.is_char_boundary(index));
    start.map_or("", |start| &text[start..])
}

/// About `bytes` of the text around `at`, and where that starts.
pub fn around(whole: &str, at: usize, bytes: usize) -> (usize, &str) {
    let start = if whole.len() <= bytes { 0 } else { floor_boundary(whole, at.saturating_sub(bytes / 3)) };
    (start, head(&whole[start..], bytes))
}

/// Both ends of the text in about `bytes`, with a mark between them that says where the whole is.
pub fn clip<'a>(text: &'a str, bytes: usize, whole_at: &str) -> Cow<'a, str> {
    let (start, end) = (head(text, bytes - bytes / 3), tail(text, bytes / 3));
    let left_out = text.len().saturating_sub(start.len() + end.len());
    let mark = format!("\n[… {left_out} bytes left out; the whole is at {whole_at} …]\n");
    if left_out <= mark.len() { text.into() } else { [start, &mark, end].concat().into() }
}

/// The text as one line of at most `units` UTF-16 code units, which is how the host counts characters.
pub fn line(text: &str, units: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let (mut out, mut used) = (String::new(), 0);
    for character in spaced {
        used += character.len_utf16();
        if used > units {
            out.pop();
            out.push('…');
            break;
        }
        out.push(character);
    }
    out
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// The known word that `word` is most likely a slip for, and how alike they are, from 0 to 1.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let word = head(word, 100).to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase());
    known.into_iter().map(|name| (name, likeness(name))).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The name that a closed set's member has on the wire.
pub fn name_of(member: impl serde::Serialize) -> String {
    serde_json::to_value(member).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// The first word of a command's input, and the rest.
pub fn first_word(input: &str) -> (&str, &str) {
    let input = input.trim();
    input.split_once(char::is_whitespace).map_or((input, ""), |(word, rest)| (word, rest.trim_start()))
}
