//! Downloads, through the system's certificates and proxies.

use std::path::Path;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Progress, save_checked};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Long, because a mirror may fetch a whole model before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

fn agent(max_redirects: u32) -> Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    Agent::config_builder()
        .tls_config(tls)
        .max_redirects(max_redirects)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(STALL_TIMEOUT))
        .user_agent(concat!("earmark/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

pub(super) fn download(
    url: &str,
    sha256: Option<&str>,
    target: &Path,
    progress: &Progress,
) -> Result<(), String> {
    let body = agent(10).get(url).call().map_err(|error| format!("{url}: {error}"))?.into_body();
    let total = body.content_length();
    let name = url.rsplit('/').next().unwrap_or(url);
    save_checked(body.into_reader(), sha256, target, |done| progress(name, done, total))
        .map_err(|error| format!("{url}: {error}"))
}

/// The checksum that the hub lists for a large file. It comes in a header, before any redirect.
pub(super) fn listed_sha256(url: &str) -> Result<String, String> {
    let response = agent(0).head(url).call().map_err(|error| format!("{url}: {error}"))?;
    ["x-linked-etag", "etag"]
        .iter()
        .filter_map(|name| response.headers().get(*name)?.to_str().ok())
        .map(|tag| tag.trim_matches('"').to_owned())
        .find(|tag| tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .ok_or_else(|| format!("{url}: the hub lists no SHA-256 for it"))
}
