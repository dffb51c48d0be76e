//! Downloads files over HTTP, with the system's certificates and proxies.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::progress::Progress;
use crate::checksum::{Checksum, for_each_piece};

/// A file with this extension holds the start of a download.
pub const PARTIAL_EXTENSION: &str = "part";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// This is long, because a mirror may fetch a whole model itself before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);
/// A hub redirects to its storage, and a mirror may redirect to the hub first.
const MAX_REDIRECTS: u32 = 10;

/// Saves `url` as `target`, and fails if the file has another checksum.
///
/// It goes on from where an earlier call stopped, and reconnects for as long as that brings more of the file.
pub fn download(url: &str, checksum: &Checksum, target: &Path, progress: &Progress) -> Result<()> {
    if checksum.verify(target).is_ok() {
        return Ok(());
    }
    // Its checksum names the partial file, so that the start of one version is never joined to the end of another.
    let partial = target.with_file_name(checksum.digits()).with_extension(PARTIAL_EXTENSION);
    let mut most_bytes = size_of(&partial);
    while let Err(error) = download_rest(url, &partial, progress) {
        if size_of(&partial) <= most_bytes {
            return Err(error.context(url.to_owned()));
        }
        most_bytes = size_of(&partial);
    }
    if let Err(error) = checksum.verify(&partial) {
        fs::remove_file(&partial)?;
        return Err(error.context(url.to_owned()));
    }
    Ok(fs::rename(partial, target)?)
}

fn download_rest(url: &str, partial: &Path, progress: &Progress) -> Result<()> {
    let mut done_bytes = size_of(partial);
    let mut request = agent(MAX_REDIRECTS).get(url);
    if done_bytes > 0 {
        request = request.header("range", format!("bytes={done_bytes}-"));
    }
    let response = match request.call() {
        // Nothing comes after what is here. The checksum will show whether that is the file.
        Err(ureq::Error::StatusCode(status)) if status == StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
        response => response?,
    };
    // The header says where the body starts. The status does not, because ModelScope sends a part with 200.
    let content_range = response.headers().get("content-range").and_then(|value| value.to_str().ok());
    match content_range.and_then(first_byte_of) {
        Some(first_byte) if first_byte <= done_bytes => done_bytes = first_byte,
        Some(first_byte) => {
            bail!("the file was asked for from byte {done_bytes}, but came from byte {first_byte}")
        }
        None if response.status() == StatusCode::PARTIAL_CONTENT => {}
        // A server that does not know ranges sends the whole file.
        None => done_bytes = 0,
    }
    let mut file = File::options().create(true).append(true).open(partial)?;
    file.set_len(done_bytes)?;

    let body = response.into_body();
    let total_bytes = body.content_length().map(|rest| done_bytes + rest);
    let name = url.rsplit('/').next().unwrap_or(url);
    Ok(for_each_piece(body.into_reader(), |piece| {
        done_bytes += piece.len() as u64;
        progress(name, done_bytes, total_bytes);
        file.write_all(piece)
    })?)
}

/// Reads a header such as `bytes 100-999/1000`.
fn first_byte_of(content_range: &str) -> Option<u64> {
    content_range.strip_prefix("bytes")?.split_once('-')?.0.trim().parse().ok()
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Whether `error` says that the hub does not offer the file, as opposed to a failure that may pass.
pub fn is_not_offered(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ureq::Error::StatusCode(401 | 403 | 404)))
}

/// Returns the checksum that the hub lists for a file.
///
/// It is in a header of the hub's own response, which may be a redirect. So redirects are followed one at a time.
pub fn listed_checksum(url: &str) -> Result<Checksum> {
    let mut address: Uri = url.parse()?;
    for _ in 0..=MAX_REDIRECTS {
        let response = agent(0).head(&address).call().with_context(|| url.to_owned())?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let checksum_in =
            |name: &str| Checksum::parse(header(name)?.trim_start_matches("W/").trim_matches('"'));
        if let Some(checksum) = checksum_in("x-linked-etag") {
            return Ok(checksum);
        }
        match header("location") {
            Some(location) if response.status().is_redirection() => address = redirected(&address, location)?,
            _ => {
                return checksum_in("etag")
                    .with_context(|| format!("{url}: the hub lists no checksum for it"));
            }
        }
    }
    bail!("{url}: it redirects more than {MAX_REDIRECTS} times")
}

/// The hub redirects to another of its own paths, for example when a repository has been renamed.
fn redirected(from: &Uri, location: &str) -> Result<Uri> {
    if let Ok(address) = location.parse::<Uri>()
        && address.scheme().is_some()
    {
        return Ok(address);
    }
    let (folder, _) = from.path().rsplit_once('/').unwrap_or_default();
    let path = if location.starts_with('/') { location.to_owned() } else { format!("{folder}/{location}") };
    let mut parts = from.clone().into_parts();
    parts.path_and_query = Some(path.parse()?);
    Ok(Uri::from_parts(parts)?)
}

fn agent(max_redirects: u32) -> Agent {
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .max_redirects(max_redirects)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(STALL_TIMEOUT))
        .user_agent(concat!("earmark/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}
