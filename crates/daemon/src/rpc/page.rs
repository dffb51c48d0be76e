//! The page's port. It is opened when `earmark ui` first asks for it, and again at each start until it is closed.
//!
//! The page never comes back to an earlier address. While the daemon was stopped, another user's program may have
//! served a page of its own there. A browser lets that page read all that it keeps for the address, and leave a
//! service worker behind that sees every later token. So the way back is a file that only the user can read.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::map_request;
use earmark_core::ports::Clock;
use earmark_page::{Addresses, Page, Secrets};
use earmark_store::random_secret;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::connections::{self, mark_authenticated};
use crate::runtime::error::{Error, Result};
use crate::runtime::home::{Home, remove_if_present, replace_file};

/// Browsers refuse some of the ports below these.
const PORTS: RangeInclusive<u32> = 20_000..=65_535;
/// With endless attempts, a program that holds all other ports could choose ours.
const MAX_ATTEMPTS: usize = 8;

impl Home {
    /// The file to bookmark, which leads a browser to the page. While it exists, each start opens the page.
    pub fn page_bookmark(&self) -> PathBuf {
        self.run_folder().join("page.html")
    }
}

struct Running {
    page: Arc<Page>,
    /// Dropping this closes the ports.
    _accepting: JoinSet<()>,
}

pub(super) struct PageServer {
    home: Home,
    clock: Arc<dyn Clock>,
    running: Mutex<Option<Running>>,
}

impl PageServer {
    pub fn new(home: Home, clock: Arc<dyn Clock>) -> Self {
        Self { home, clock, running: Mutex::default() }
    }

    /// Returns the page. If it is not being served, it gets new addresses and a new token.
    pub async fn open(&self) -> Result<Arc<Page>> {
        let mut running = self.running.lock().await;
        if let Some(Running { page, .. }) = &*running {
            return Ok(Arc::clone(page));
        }
        let page = Arc::clone(&running.insert(self.serve().await?).page);
        // On a full disk the page must still open, since that is when people use it to forget.
        if let Err(error) = self.save_bookmark(&page) {
            tracing::warn!("the bookmark will not lead to the page: {error}");
        }
        Ok(page)
    }

    /// Serves the page if it was being served when the daemon stopped.
    pub async fn reopen(&self) {
        let was_open = self.home.page_bookmark().exists() || self.home.page_file().exists();
        if was_open && let Err(error) = self.open().await {
            tracing::warn!("{error}; run `earmark ui` to try again");
        }
    }

    pub async fn close(&self) -> Result<()> {
        if let Some(Running { page, .. }) = self.running.lock().await.take() {
            page.revoke();
        }
        remove_if_present(&self.home.page_bookmark()).map_err(Error::io("delete the page's bookmark"))
    }

    fn save_bookmark(&self, page: &Page) -> io::Result<()> {
        // The bookmark takes the place of `page.json`, whose port and key must never be used again.
        remove_if_present(&self.home.page_file())?;
        replace_file(&self.home.page_bookmark(), page.bookmark().as_bytes())
    }

    async fn serve(&self) -> Result<Running> {
        let (listeners, addresses) = listen().await.map_err(Error::io("listen on loopback for the page"))?;
        let clock = Arc::clone(&self.clock);
        let secrets = Secrets { token: random_secret()?, proof: random_secret()? };
        let page = Arc::new(Page::new(self.home.socket(), addresses, secrets, move || clock.now()));

        let token_holder = Arc::clone(&page);
        let keep_authenticated_open = map_request(move |request: Request| {
            if token_holder.has_token(&request) {
                mark_authenticated(&request);
            }
            async { request }
        });
        let router = Arc::clone(&page).router().layer(keep_authenticated_open);
        let accept = |listener| connections::accept(listener, None, router.clone());
        Ok(Running { page, _accepting: listeners.into_iter().map(accept).collect() })
    }
}

/// Listens on 127.0.0.1, and with the same port on a random one of the 16 million other loopback addresses.
async fn listen() -> io::Result<(Vec<TcpListener>, Addresses)> {
    let usual_listener = listen_on_a_random_port().await?;
    let usual = usual_listener.local_addr()?;
    let [_, second, third, fourth] = getrandom::u32()?.to_be_bytes();
    // The clamp keeps clear of 127.0.0.1, and of the addresses that stand for the whole network.
    let random = SocketAddr::from(([127, second.clamp(1, 254), third, fourth], usual.port()));
    match TcpListener::bind(random).await {
        Ok(listener) => Ok((vec![usual_listener, listener], Addresses { usual, unguessable: random })),
        // macOS has no other loopback address.
        Err(error) if error.kind() == ErrorKind::AddrNotAvailable => {
            Ok((vec![usual_listener], Addresses { usual, unguessable: usual }))
        }
        Err(error) => Err(error),
    }
}

async fn listen_on_a_random_port() -> io::Result<TcpListener> {
    for _ in 0..MAX_ATTEMPTS {
        let port = PORTS.start() + getrandom::u32()? % (PORTS.end() - PORTS.start() + 1);
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port as u16)).await {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            outcome => return outcome,
        }
    }
    Err(ErrorKind::AddrInUse.into())
}
