//! The folder of folded and spilled output. Each file is plain UTF-8, named after its digest. All of this blocks.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::error::{Code, Result};

/// Hex digits of the digest in a file's name, and the fewest that a reader must know.
const NAME_DIGITS: usize = 32;
const CHECK_DIGITS: usize = 16;
const PARTIAL_PREFIX: &str = ".partial-";
/// A partial file this old was left by a crash.
const ABANDONED: Duration = Duration::from_secs(3600);

pub struct Archive {
    folder: PathBuf,
    max_bytes: u64,
    /// The size of our files at the last count, plus what this process wrote since.
    used: Mutex<Option<u64>>,
}

/// Where a text is, or will be once it is stored.
pub struct Place {
    pub path: PathBuf,
    pub sha256: String,
}

impl Archive {
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes, used: Mutex::new(None) }
    }

    pub fn place(&self, text: &str) -> Place {
        let digest = hex::encode(Sha256::digest(text));
        Place {
            path: self.folder.join(format!("{}.txt", &digest[..NAME_DIGITS])),
            sha256: digest[..CHECK_DIGITS].into(),
        }
    }

    /// Returns once the text is on disk, whole.
    pub fn store(&self, place: &Place, text: &str) -> io::Result<()> {
        let size = text.len() as u64;
        if size > self.max_bytes {
            return Err(io::Error::other("the result is larger than archiveMaxBytes"));
        }
        let is_stored = || fs::read(&place.path).is_ok_and(|stored| stored == text.as_bytes());
        if is_stored() {
            touch(&place.path);
            return Ok(());
        }
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        self.make_room(size)?;
        let mut file = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(&self.folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_data()?;
        // Windows will not replace an open file, which this is when another call has just stored the same text.
        file.persist(&place.path).map(drop).or_else(|failed| if is_stored() { Ok(()) } else { Err(failed.error) })
    }

    /// The checked text of a file. Only the path's last part counts, so nothing outside the folder can be named,
    /// and a pointer still works after the folder was moved.
    pub fn read(&self, path: &str, sha256: &str) -> Result<String> {
        let wanted = sha256.trim().to_ascii_lowercase();
        if !(CHECK_DIGITS..=64).contains(&wanted.len()) || !wanted.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Code::Invalid.because("sha256 must be the 16 to 64 hex digits printed with the path."));
        }
        let (file, text) = self.open(path)?;
        if !hex::encode(Sha256::digest(&text)).starts_with(&wanted) {
            return Err(Code::Invalid
                .because("The file does not match that sha256: the digest is wrong or the file was changed."));
        }
        touch(&file);
        Ok(text)
    }

    /// The text of a file, unchecked and not counted as a use.
    pub fn peek(&self, path: &str) -> Option<String> {
        self.open(path).ok().map(|(_, text)| text)
    }

    fn open(&self, path: &str) -> Result<(PathBuf, String)> {
        let name = path.trim().rsplit(['/', '\\', ':']).next().unwrap_or_default();
        let file = self.folder.join(name);
        match fs::symlink_metadata(&file) {
            Ok(found) if found.is_file() => match fs::read_to_string(&file) {
                Ok(text) => Ok((file, text)),
                Err(error) => Err(Code::Failed.because(format!("The archived file cannot be read: {error}."))),
            },
            Err(_) if is_ours(name) => Err(Code::Missing.because(
                "That output is no longer in the archive. The least recently used files go when it passes archiveMaxBytes.",
            )),
            _ => Err(Code::Refused.because("That is not a plain file in the archive. Give an archive path or log:<seq>.")),
        }
    }

    /// Deletes our least recently used files until `size` more fits. Files that others put here are left alone.
    fn make_room(&self, size: u64) -> io::Result<()> {
        let mut used = self.used.lock();
        if let Some(total) = used.as_mut().filter(|total| **total + size <= self.max_bytes) {
            *total += size;
            return Ok(());
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let (name, Ok(file)) = (entry.file_name(), entry.metadata()) else { continue };
            let (name, last_use) = (name.to_string_lossy(), file.modified()?);
            if is_ours(&name) {
                files.push((last_use, file.len(), entry.path()));
            } else if name.starts_with(PARTIAL_PREFIX) && last_use.elapsed().is_ok_and(|age| age > ABANDONED) {
                fs::remove_file(entry.path()).ok();
            }
        }
        files.sort();
        let mut total = size + files.iter().map(|(_, bytes, _)| bytes).sum::<u64>();
        // A little more than is needed goes, so that a full archive is not listed again for every result.
        let target = if total > self.max_bytes { self.max_bytes - self.max_bytes / 50 } else { total };
        for (_, bytes, path) in files {
            if total > target && fs::remove_file(path).is_ok() {
                total -= bytes;
            }
        }
        *used = Some(total);
        Ok(())
    }
}

fn is_ours(name: &str) -> bool {
    name.strip_suffix(".txt")
        .is_some_and(|stem| stem.len() == NAME_DIGITS && stem.bytes().all(|d| d.is_ascii_hexdigit()))
}

/// Marks a use. A read-only archive still serves its files.
fn touch(path: &std::path::Path) {
    fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}
