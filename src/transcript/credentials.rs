//! Files of credentials. A model may read one, but code never copies it into a prompt by itself.

use std::sync::LazyLock;

use regex::Regex;

use super::Call;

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

static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(^|/)({})$", NAMES.join("|"))).unwrap());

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
        let is_separator = |character: char| character.is_whitespace() || "\"'`;|&<>(){}[]=,:*".contains(character);
        let arguments = self.arguments.replace("\\\\", "/").replace("\\n", " ").replace('\\', " ");
        let looks_like_a_file = |word: &&str| word.contains(['.', '/', '_']) && *word != "process.env";
        arguments.split(is_separator).filter(looks_like_a_file).any(is_credentials)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_credentials_is_known_by_its_name_or_its_folder() {
        let paths = ["deploy/.env", ".env.local", r"C:\Users\a\.ssh\config", "/a/id_ed25519", "TLS.PEM", "db-secrets.yaml"];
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
}
