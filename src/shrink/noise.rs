//! Telling a log from content. Whatever is not clearly a log is content, since hiding content costs more than showing noise.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// So much of each end is looked at.
const SAMPLE_BYTES: usize = 32_000;

/// How much of a text has to look like a log.
struct Evidence {
    /// A log also holds whatever its tests and compilers print, so only this part of its lines need be known.
    least_log_share: f64,
    /// Failures quote some source. With more than this for each log line, the source is what was asked for.
    most_content_per_log_line: f64,
}

const WITHOUT_VERDICT: Evidence = Evidence { least_log_share: 0.25, most_content_per_log_line: 0.5 };
const WITH_VERDICT: Evidence = Evidence { least_log_share: 0.1, most_content_per_log_line: 2.0 };

/// Lines that only a test runner prints.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    let verdicts =
        r"--- (?:FAIL|PASS): |\(fail\) |test result: |=+ [0-9]+ (?:passed|failed)|Tests: +[0-9]+ |Ran [0-9]+ tests";
    Regex::new(&format!("(?m)^(?:{verdicts})")).unwrap()
});

/// What the lines of test runners, build tools and loggers look like, without their indent.
const LOG_LINES: &[&str] = &[
    // A test's verdict, before or after its name.
    r"^(?:ok|not ok|PASS|FAIL|SKIP|PASSED|FAILED|Passed|Failed)[ \t]",
    r"^(?:[✓✔✗✘×√▶] |\((?:pass|fail|skip)\) |--- (?:PASS|FAIL|SKIP)|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest|duration_ms:)",
    r"^(?:\[ +(?:RUN|OK|PASSED|FAILED) +\]|Test (?:[Cc]ase|Suite) |[0-9]+/[0-9]+ Test )",
    r"(?: \.\.\. ?(?:ok|FAIL|FAILED|ERROR|ignored|skipped)| (?:PASSED|FAILED|SKIPPED|XFAIL)|\[ *[0-9]+%\]|\([0-9.]+ ?m?s\))$",
    r"^[A-Za-z0-9_]+\.go:[0-9]+: [^ \t]",
    // A build's or an install's progress.
    r"^(?i-u:compiling|checking|building|linking|downloading|downloaded|installing|collecting|fetching|unpacking) [^ ]+(?: [^ ]+){0,5}$",
    r"^(?:Requirement already|Setting up |Preparing to unpack|Get:[0-9]|go: downloading|npm (?:warn|WARN|http)|> Task :)",
    r"^(?:\[ *[0-9]+(?:%|/[0-9]+)\] |#[0-9]+ (?:[0-9]+\.[0-9]|\[|DONE|CACHED)|make(?:\[[0-9]+\])?: |(?:gcc|g\+\+|cc|clang|CC|CXX|LD) )",
    // A compiler's warnings, the frames that it draws around source, and stack frames.
    r"(?:^|: )warning(?:\[[A-Za-z0-9_-]+\])?: ",
    r"^(?:--> |>? ?[0-9]* *│|\|[ ^~-]*$|at .*:[0-9]+\)?$)",
    // A logger's level, at the start or after a time.
    r"^\[?(?:TRACE|DEBUG|INFO|WARN|WARNING)[\]: ]",
    r#"^.{0,40}[0-9]{2}:[0-9]{2}:[0-9]{2}.{0,40}(?-u:\b)(?:TRACE|DEBUG|INFO|WARN|WARNING|level"?[=:])"#,
];

static LOG_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&LOG_LINES.join("|")).unwrap());
/// Source code and Markdown.
static CONTENT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[{};]$|^(?:def|class|import|from|return|const|let|if|for) |^(?:#{2,6} |[-*] |[0-9]+\. |```)").unwrap()
});
static HUNK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^@@ -[0-9,]+ \+[0-9,]+ @@").unwrap());

pub fn is_log(whole: &str) -> bool {
    let head = text::head(whole, SAMPLE_BYTES);
    let tail = text::tail(&whole[head.len()..], SAMPLE_BYTES);
    let lines = head.lines().chain(tail.lines()).map(str::trim).filter(|line| !line.is_empty());
    let mut all = 0;
    let mut logged = 0;
    let mut content = 0;
    for line in lines {
        all += 1;
        if LOG_LINE.is_match(line) {
            logged += 1;
        } else if CONTENT_LINE.is_match(line) {
            content += 1;
        }
    }
    let needed = if VERDICT.is_match(head) || VERDICT.is_match(tail) { WITH_VERDICT } else { WITHOUT_VERDICT };
    let has_log_lines = logged > text::share(all, needed.least_log_share);
    let has_little_content = content <= text::share(logged, needed.most_content_per_log_line);
    has_log_lines && has_little_content && !is_patch(head) && !is_patch(tail)
}

/// A failed assertion may print a hunk too, but names no file of a repository.
fn is_patch(sample: &str) -> bool {
    HUNK.is_match(sample) && (sample.contains("diff --git ") || sample.contains("\n+++ b/"))
}
