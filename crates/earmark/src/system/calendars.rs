//! Turns the `calendars` setting into what the daemon reads and fetches.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::model::access::is_loopback;
use earmark_core::ports::Fault;
use earmark_daemon::{Calendar, Home};
use earmark_formats::calendar::MAX_CALENDAR_BYTES;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::file_contents::fingerprint;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum CalendarSource {
    File(PathBuf),
    Address(Uri),
}

impl CalendarSource {
    pub fn for_daemon(&self, home: &Home, is_offline: bool) -> Calendar {
        let address = match self {
            Self::File(file) => {
                return Calendar { name: file.display().to_string(), file: file.clone(), download: None };
            }
            Self::Address(address) => address.clone(),
        };
        let checksum = fingerprint(address.to_string().as_bytes()).unwrap_or_default();
        Calendar {
            name: address.host().unwrap_or_default().to_owned(),
            file: home.calendar_folder().join(format!("{checksum}.ics")),
            download: Some(Arc::new(move || download(&address, is_offline))),
        }
    }
}

fn download(address: &Uri, is_offline: bool) -> Result<Vec<u8>, Fault> {
    let is_local = address.host().is_some_and(is_loopback);
    if is_offline && !is_local {
        return Err(Fault("offline is set".to_owned()));
    }
    let mut config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_global(Some(TIMEOUT));
    if is_local {
        config = config.proxy(None);
    }
    let response = config.build().new_agent().get(address).call();
    let body = response
        .and_then(|response| response.into_body().into_with_config().limit(MAX_CALENDAR_BYTES).read_to_vec());
    body.map_err(|error| Fault(error.to_string()))
}
