//! A small summary of a text that can say for certain that a word is not in it: one bit for each run of three bytes.

const LEAST_BITS: usize = 64;
const MOST_BITS: usize = 1 << 22;
/// Nearly every run of a short text is new.
const BITS_PER_EARLY_BYTE: usize = 4;
/// A long text repeats its runs, so beyond this allowance two of its bytes share a bit.
const EARLY_BITS: usize = 8192;
const WORD_BITS: usize = u64::BITS as usize;
const RUN_BYTES: usize = 3;
const RUN_MASK: u32 = 0x00ff_ffff;
/// Setting this bit makes an ASCII letter lower case.
const CASE_BIT: u8 = 0x20;
/// Fibonacci hashing: 2^32 over the golden ratio.
const SPREAD: u32 = 0x9e37_79b1;

pub struct Signature {
    words: Box<[u64]>,
    /// Takes a run's hash down to the number of a bit.
    shift: u32,
}

/// The hashes of the runs that a text must have to hold a word, in any case.
pub(super) struct Runs(Vec<u32>);

impl Signature {
    pub(super) fn of(text: &str) -> Self {
        let wanted = (text.len() * BITS_PER_EARLY_BYTE).min(EARLY_BITS + text.len() / 2);
        let bits = wanted.clamp(LEAST_BITS, MOST_BITS).next_power_of_two();
        let shift = u32::BITS - bits.ilog2();
        let mut words = vec![0; bits / WORD_BITS].into_boxed_slice();
        let mut run = 0;
        for &byte in text.as_bytes() {
            run = extended(run, byte);
            let bit = (run.wrapping_mul(SPREAD) >> shift) as usize;
            words[bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
        }
        Self { words, shift }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    pub(super) fn may_hold(&self, runs: &Runs) -> bool {
        let mut bits = runs.0.iter().map(|hash| (hash >> self.shift) as usize);
        bits.all(|bit| self.words[bit / WORD_BITS] & (1 << (bit % WORD_BITS)) != 0)
    }
}

impl Runs {
    /// Spaces, and letters outside ASCII that have a case, may stand in the text as other bytes. They are in no run.
    pub fn of(words: &str) -> Self {
        let has_case = |character: char| character.is_lowercase() || character.is_uppercase();
        let varies = |character: char| character.is_whitespace() || (!character.is_ascii() && has_case(character));
        let runs = words.split(varies).flat_map(|part| part.as_bytes().windows(RUN_BYTES));
        Self(runs.map(|run| run.iter().copied().fold(0, extended).wrapping_mul(SPREAD)).collect())
    }
}

#[inline(always)]
fn extended(run: u32, byte: u8) -> u32 {
    ((run << u8::BITS) | u32::from(byte | CASE_BIT)) & RUN_MASK
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_signature_never_rules_out_what_its_text_holds(before: String, word in "[a-zA-Zéя迁移_ ]{1,12}", after: String) {
            let signature = Signature::of(&format!("{before}{}{after}", word.to_uppercase()));
            prop_assert!(signature.may_hold(&Runs::of(&word)));
        }
    }

    #[test]
    fn a_signature_rules_out_an_absent_word() {
        assert!(!Signature::of("The ledger balances to the cent.").may_hold(&Runs::of("invoice")));
    }
}
