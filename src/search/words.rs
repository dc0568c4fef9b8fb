//! Words: where they begin and end, what they are made of, and which say nothing by themselves.

use std::ops::Range;

const LEAST_PART_CHARS: usize = 2;
const LEAST_STEM_CHARS: usize = 4;
const ENDINGS: [&str; 9] = ["ations", "ation", "ing", "ies", "ied", "ed", "es", "s", "e"];

const COMMON_WORDS: &str = "a about after again ago all also am an and any anything are as at back be because been before \
    being both but by can cannot could did didn do does doesn doing don done each earlier else exact exactly for from get go \
    going good got had happen happened has have he her here him his how i if in into is isn it its just know let lets like \
    ll look make many may me might more most much must my need no not now of off ok okay on one only or other our out over \
    please re really remember remind said same say see she should so some something still such sure tell than thank thanks \
    that the their them then there these they thing things think this those to too try up us use used ve very want was \
    wasn way we well were what when where whether which while who whose why will with would yes yet you your";
const COMMON_CHARACTERS: &str =
    "的了吗呢吧啊呀么什怎哪是在我你他她它们这那和与或也都就还又把被给请个些有没不嗎麼們這與還給請個沒";

/// Whether the character is of a script that is written with no spaces.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Whether a word, or a part of an identifier, begins or ends at this byte.
pub fn is_edge(text: &str, at: usize) -> bool {
    let before = text[..at].chars().next_back();
    let after = text[at..].chars().next();
    before.zip(after).is_none_or(|(before, after)| !are_joined(before, after))
}

fn are_joined(before: char, after: char) -> bool {
    let is_spelled = |character: char| character.is_alphanumeric() && !is_unspaced(character);
    is_spelled(before) && is_spelled(after) && !(before.is_lowercase() && after.is_uppercase())
}

/// The parts of an identifier, and each two neighbouring characters of unspaced text, as ranges of characters.
pub fn parts(word: &[char]) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for end in 1..=word.len() {
        let next = word.get(end).copied();
        if next.is_some_and(|next| are_joined(word[end - 1], next)) {
            continue;
        }
        if end - start >= LEAST_PART_CHARS {
            parts.push(start..end);
        } else if is_unspaced(word[start]) && next.is_some_and(is_unspaced) {
            parts.push(start..end + 1);
        } else if word[start].is_ascii_digit() {
            // Without its digit, `step-1` would match every other step.
            return Vec::new();
        }
        start = end;
    }
    parts
}

/// An English word less its ending, so that it is found in its other forms.
pub fn stem(word: &str) -> Option<&str> {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let mut stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| is_plain && stem.len() >= LEAST_STEM_CHARS)
}

/// Whether a word is the name of something, and no word of a language.
pub fn is_identifier(word: &str) -> bool {
    let has_inner_edge = word.char_indices().skip(1).any(|(at, _)| is_edge(word, at));
    !word.contains(is_unspaced) && (has_inner_edge || word.contains(|character: char| character.is_ascii_digit()))
}

/// Whether a message ends in a question, or asks to be reminded.
pub fn asks(message: &str) -> bool {
    const REMINDERS: [&str; 6] = ["remind me", "remember", "earlier", "之前", "记得", "記得"];
    let message = message.trim_end().to_lowercase();
    message.ends_with(['?', '？', '吗', '嗎']) || REMINDERS.iter().any(|reminder| message.contains(reminder))
}

/// The words of a message that say what it is about, each once. Unspaced text gives each pair of characters.
pub fn telling(message: &str) -> impl Iterator<Item = String> {
    let is_in_word =
        |character: char| (character.is_alphanumeric() && !is_unspaced(character)) || "_-./".contains(character);
    let spaced = message.split(move |character| !is_in_word(character));
    let spaced = spaced.map(|word| word.trim_matches(['-', '.', '/'])).filter(|word| !is_common(word));
    let unspaced = message.split(|character| !is_unspaced(character) || COMMON_CHARACTERS.contains(character));
    let mut seen = std::collections::HashSet::new();
    spaced.map(String::from).chain(unspaced.flat_map(pairs)).filter(move |word| seen.insert(word.to_lowercase()))
}

fn is_common(word: &str) -> bool {
    word.chars().count() < LEAST_PART_CHARS || COMMON_WORDS.split(' ').any(|common| common.eq_ignore_ascii_case(word))
}

fn pairs(run: &str) -> Vec<String> {
    run.chars().zip(run.chars().skip(1)).map(|(first, second)| String::from_iter([first, second])).collect()
}
