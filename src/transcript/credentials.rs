//! Credentials, and files of them. A model may read one, but code never copies it into a prompt by itself.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::{Call, Item};
use crate::text;

const NAMES: [&str; 8] = [
    r"[^/]*\.env|\.env[._-][^/]*|\.envrc|\.dev\.vars",
    r"[._]netrc|\.npmrc|\.yarnrc\.yml|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.dockercfg",
    r"id_(rsa|dsa|ecdsa|ed25519)[^/.]*|kubeconfig|wp-config\.php",
    r"[^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)",
    r"\.?(credentials?|secrets?)",
    r"[^/]*(credentials?|secrets?|passwords?|service[_-]?account)[^/]*\.(json|ya?ml|toml|ini|cfg|conf|txt|xml|properties|csv)",
    r"\.?(auth|tokens?)\.(json|txt)|gh/hosts\.yml|\.docker/config\.json|\.kube/config",
    r"(\.ssh|\.aws|\.gnupg|\.?secrets)/[^/]+",
];
/// Such a file shows the shape of the real one, with no values.
const TEMPLATE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];
/// How far into a line of output a path is looked for.
const PATH_BYTES: usize = 300;

static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(^|/)({})$", NAMES.join("|"))).unwrap());

/// What stands in the place of text that may hold a secret.
pub const WITHHELD: &str = "[withheld]";
/// The end of a secret's name. A bare `token:` is more often a parser's.
const SECRET_NAME: &str = r"(?i-u:passw(or)?d|passphrase|secret|(api|access|private|secret)[_-]?key|authorization|([_-]|auth|access|api)token)|_PASS|TOKEN";
/// A value does not begin as the rest of `==`, `=>` or `::` does.
const VALUE_START: &str = r"[^\s=>:]";
const QUOTED: &str = r#""(\\.|[^"\\\n])*"|'[^'\n]*'"#;

static SECRET_IN_OUTPUT: LazyLock<Regex> = LazyLock::new(|| secret_ending_with(r"[^\n]*"));
static SECRET_IN_COMMAND: LazyLock<Regex> = LazyLock::new(|| secret_ending_with(r"(earer +|asic +)?\S*"));
/// How a command spells out text of its own: quoted, assigned, printed, substituted or given as a password.
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["']|<<|(^|\s)\w+=|pass|(?i-u:\b(echo|printf|sed|set|add-content)\b)"#).unwrap());

/// Matches a secret, with what introduces it as `name` or `user`.
fn secret_ending_with(rest_of_value: &str) -> Regex {
    let assigned = format!(r#"(?<name>({SECRET_NAME})["']?[ \t]*[=:][ \t]*)({QUOTED}|{VALUE_START}{rest_of_value})"#);
    let in_address = r"(?<user>://[^\s:/@]*:)[^\s/@]+(?<at>@)";
    let key_block = r"-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(-----END [A-Z ]*-----|\z)";
    Regex::new(&format!("{assigned}|{in_address}|{key_block}")).unwrap()
}

fn withhold<'a>(secret: &Regex, text: &'a str) -> Cow<'a, str> {
    secret.replace_all(text, format!("${{name}}${{user}}{WITHHELD}${{at}}"))
}

/// Withholds private keys, and what a line plainly assigns to the name of a secret.
pub fn output_without_secrets(output: &str) -> Cow<'_, str> {
    withhold(&SECRET_IN_OUTPUT, output)
}

/// The same for a command, whose line goes on after a value.
pub fn command_without_secrets(command: &str) -> Cow<'_, str> {
    withhold(&SECRET_IN_COMMAND, command)
}

/// Of a command that names a file of credentials, only the program is shown if the rest may be that file's content.
pub fn command_on_credentials(command: &str) -> Cow<'_, str> {
    if !LITERAL.is_match(command) {
        return command_without_secrets(command);
    }
    let mut words = command.trim_start().split(|character: char| !character.is_alphanumeric());
    format!("{} {WITHHELD}", words.next().unwrap_or_default()).into()
}

pub fn is_credentials(path: &str) -> bool {
    let path = path.replace('\\', "/").to_lowercase();
    CREDENTIALS.is_match(&path) && !TEMPLATE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

impl Call {
    /// Whether the call names a file of credentials, so that its arguments or its result may hold one's content.
    pub fn touches_credentials(&self) -> bool {
        if let Some((_, path)) = self.file() {
            return is_credentials(path);
        }
        self.has_word(names_credentials)
    }

    pub(super) fn has_word(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let is_separator = |character: char| character.is_whitespace() || "\"'`;|&<>(){}[]=,:*".contains(character);
        let arguments = self.arguments.replace("\\\\", "/").replace("\\n", " ").replace('\\', " ");
        arguments.split(is_separator).any(is_wanted)
    }
}

impl Item {
    /// Whether this is a call or a result that may hold the content of a file of credentials. `text` is the item's, as
    /// far as it is to be shown.
    pub fn may_hold_credentials(&self, text: &str) -> bool {
        let Some(result) = self.result() else { return self.calls().iter().any(|call| call.touches_credentials()) };
        let real_path = result.file.as_ref().and_then(|file| file.real_path.as_deref());
        result.call.touches_credentials()
            || real_path.is_some_and(is_credentials)
            || text.lines().any(opens_with_such_a_file)
    }
}

fn names_credentials(word: &str) -> bool {
    let looks_like_a_file = word.contains(['.', '/', '\\', '_']) && word != "process.env";
    looks_like_a_file && is_credentials(word)
}

/// A grep names the file before each of its lines, and a diff above them.
fn opens_with_such_a_file(line: &str) -> bool {
    let opening = text::head(line, PATH_BYTES).trim_start_matches(['+', '-', '=', '>', ' ']);
    let word = opening.split([' ', '\t', '\r']).next().unwrap_or_default();
    let starts = word.match_indices([':', '-']).map(|(at, _)| &word[..at]);
    starts.chain([word]).any(names_credentials)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_credentials_is_known_by_its_name_or_its_folder() {
        let paths =
            ["deploy/.env", ".env.local", r"C:\Users\a\.ssh\config", "/a/id_ed25519", "TLS.PEM", "db-secrets.yaml"];
        for path in paths {
            assert!(is_credentials(path), "{path}");
        }
    }

    #[test]
    fn a_template_and_code_that_handles_credentials_are_not() {
        for path in [".env.example", "src/env.js", "src/credentials.rs", "docs/secrets.md", "id_rsa.pub", "keys.txt"] {
            assert!(!is_credentials(path), "{path}");
        }
    }

    #[test]
    fn a_command_touches_credentials_if_it_names_such_a_file() {
        let touches = |command: &str| {
            let arguments = serde_json::json!({ "command": command }).to_string();
            Call { arguments, ..Call::default() }.touches_credentials()
        };
        assert!(touches("cat deploy/.env | head"));
        assert!(touches("cd deploy\nsource \".env\""));
        assert!(!touches("grep -r process.env src"));
        assert!(!touches("git commit -m 'Rotate the secrets'"));
    }

    #[test]
    fn a_secret_that_is_plainly_assigned_is_withheld() {
        let cases = [
            ("DB_PASSWORD=two words\nPORT=1", "DB_PASSWORD=[withheld]\nPORT=1"),
            ("  api_key: abc", "  api_key: [withheld]"),
            (r#"{"accessToken": "a\"b", "port": 1}"#, r#"{"accessToken": [withheld], "port": 1}"#),
            ("postgres://app:abc@db/main", "postgres://app:[withheld]@db/main"),
            ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nok", "[withheld]\nok"),
            ("-----BEGIN PRIVATE KEY-----\nabc", "[withheld]"),
        ];
        for (output, shown) in cases {
            assert_eq!(output_without_secrets(output), shown);
        }
        assert_eq!(command_without_secrets("PGPASSWORD=abc psql -l"), "PGPASSWORD=[withheld] psql -l");
        assert_eq!(command_without_secrets("Authorization: Bearer abc -v"), "Authorization: [withheld] -v");
    }

    #[test]
    fn talk_of_secrets_is_not() {
        for output in ["Unexpected token: }", "test secret::parses ... ok", "max_tokens: 5", "if password == other"] {
            assert_eq!(output_without_secrets(output), output);
        }
    }

    #[test]
    fn a_command_on_credentials_is_shown_unless_it_may_spell_them_out() {
        for command in ["source .env && npm test", "docker run --env-file=.env app", "cp .env.example .env"] {
            assert_eq!(command_on_credentials(command), command);
        }
        for command in ["echo abc > .env", "cat > .env <<END\nabc\nEND", "sed -i s/x/abc/ .env", "K=abc node a.js .env"]
        {
            assert!(!command_on_credentials(command).contains("abc"), "{command}");
        }
    }

    #[test]
    fn output_names_such_a_file_as_a_grep_or_a_diff_does() {
        for line in ["./deploy/.env:3:KEY=1", "deploy/.env-4-KEY=1", "+++ b/.env", "==> .npmrc <=="] {
            assert!(opens_with_such_a_file(line), "{line}");
        }
        assert!(!opens_with_such_a_file("src/app.js:3:load('.env')"));
    }
}
