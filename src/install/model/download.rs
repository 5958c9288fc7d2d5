//! Downloads a published file, going on from where an earlier try stopped. Node carries the bytes,
//! in `bin/fetch.js`, which spares the addon a TLS library.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde::Deserialize;

use super::published::{NAME, PublishedFile, REVISION};
use crate::disk::{self, At};

const USUAL_ENDPOINT: &str = "https://huggingface.co";
const WHOLE_FILE: u16 = 200;
const REST_OF_FILE: u16 = 206;
const TRY_AGAIN: &str = "Run this again to go on from where it stopped. \
    HF_ENDPOINT can name a mirror, and --from <folder> needs no network.";
const START_AGAIN: &str = "The download has been removed. Run this again to start afresh.";

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("cannot download {url}: {cause}\n{advice}")]
    Download {
        url: String,
        cause: String,
        advice: &'static str,
    },
}

/// Is told a file's name, how many of its bytes are here, and how many it has.
pub type Progress<'a> = &'a dyn Fn(&str, u64, u64);

pub struct Hub {
    endpoint: String,
    node: PathBuf,
    script: PathBuf,
}

#[derive(Deserialize)]
struct Reply {
    status: u16,
    length: Option<u64>,
}

enum Stop {
    Network(String),
    Disk(io::Error),
    /// Under `openclaw`, Ctrl-C may end only the fetcher.
    Interrupted,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

impl Hub {
    /// `HF_ENDPOINT` names a mirror, as it does for Hugging Face's own clients.
    pub fn new(node: &Path, package: &Path) -> Self {
        let named = std::env::var("HF_ENDPOINT").unwrap_or_default();
        let endpoint = match named.trim().trim_end_matches('/') {
            "" => USUAL_ENDPOINT,
            mirror => mirror,
        };
        Self {
            endpoint: endpoint.to_owned(),
            node: node.to_owned(),
            script: package.join("bin").join("fetch.js"),
        }
    }

    /// Returns where in `folder` the checked file is.
    pub(super) fn download(
        &self,
        file: &PublishedFile,
        folder: &Path,
        progress: Progress,
    ) -> Result<PathBuf, ModelError> {
        let url = format!("{}/{NAME}/resolve/{REVISION}/{}", self.endpoint, file.name);
        let failure = |cause, advice| ModelError::Download {
            url: url.clone(),
            cause,
            advice,
        };
        let path = file.download_in(folder);
        let size = || Ok::<_, disk::Error>(path.metadata().at(&path)?.len());
        append_to(&path).at(&path)?;
        while let held = size()?
            && held < file.bytes
        {
            let cause = match self.fetch(&url, file, &path, held, progress) {
                Ok(()) => "the reply ended early".to_owned(),
                Err(Stop::Network(cause)) => cause,
                Err(Stop::Disk(error)) => Err(error).at(&path)?,
                Err(Stop::Interrupted) => return Err(failure("interrupted".into(), TRY_AGAIN)),
            };
            // A broken connection is made again for as long as each brings more.
            if size()? <= held {
                return Err(failure(cause, TRY_AGAIN));
            }
        }
        match file.check(&path) {
            Ok(()) => Ok(path),
            Err(error) if error.is_invalid() => {
                disk::remove_file(&path)?;
                Err(failure(error.cause.to_string(), START_AGAIN))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// One request, for what follows the `held` bytes at `path`.
    fn fetch(
        &self,
        url: &str,
        file: &PublishedFile,
        path: &Path,
        held: u64,
        progress: Progress,
    ) -> Result<(), Stop> {
        let mut fetcher = self.start(url, held)?;
        let output = fetcher.stdout.take().expect("it is piped");
        let saved = save(BufReader::new(output), file, path, held, progress);
        if saved.is_err() {
            let _ = fetcher.kill();
        }
        let ended = fetcher.wait_with_output()?;
        saved?;
        match String::from_utf8_lossy(&ended.stderr).trim() {
            _ if ended.status.success() => Ok(()),
            "" => Err(Stop::Interrupted),
            complaint => Err(Stop::Network(complaint.to_owned())),
        }
    }

    fn start(&self, url: &str, offset: u64) -> Result<Child, Stop> {
        let mut command = Command::new(&self.node);
        command.arg(&self.script).arg(url).arg(offset.to_string());
        for name in [
            "NODE_USE_ENV_PROXY",
            "NODE_USE_SYSTEM_CA",
            "NODE_NO_WARNINGS",
        ] {
            command.env(name, std::env::var_os(name).unwrap_or("1".into()));
        }
        command.stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = command.spawn();
        started.map_err(|error| Stop::Network(format!("{}: {error}", self.node.display())))
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).open(path)
}

/// Adds the fetcher's `output` to `path`. If there is none, the fetcher says why.
fn save(
    mut output: impl BufRead,
    file: &PublishedFile,
    path: &Path,
    held: u64,
    progress: Progress,
) -> Result<(), Stop> {
    let mut line = String::new();
    output.read_line(&mut line)?;
    let Ok(reply) = serde_json::from_str::<Reply>(&line) else {
        return Ok(());
    };
    let mut saved = match reply.status {
        REST_OF_FILE => held,
        WHOLE_FILE => 0,
        status => return Err(Stop::Network(format!("the server answered {status}"))),
    };
    let wanted = file.bytes - saved;
    // A network's sign-in page must not cost what is already here.
    if let Some(length) = reply.length.filter(|&length| length != wanted) {
        return Err(Stop::Network(format!(
            "the server offers {length} bytes, and should offer {wanted}"
        )));
    }
    let mut part = match saved {
        0 => File::create(path)?,
        _ => append_to(path)?,
    };
    let mut body = output.take(wanted);
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = body.read(&mut buffer)? {
        part.write_all(&buffer[..count])?;
        saved += count as u64;
        progress(file.name, saved, file.bytes);
    }
    Ok(())
}
