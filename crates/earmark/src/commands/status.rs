//! The three ways to see Earmark working: `earmark status`, `watch` and `ui`.

use anyhow::{Result, bail};
use earmark_api::{ClosePageRequest, GetStatusRequest, OpenPageRequest, WatchRequest};
use earmark_daemon::Home;
use serde_json::json;

use crate::daemon::connection::{connect, connect_or_start};
use crate::output::Output;
use crate::system::desktop::open_in_browser;
use crate::system::signals::stop_signal;
use crate::terminal::{self, Footer};
use crate::views;
use crate::views::live::LiveTranscript;

pub async fn status(home: &Home, output: &Output) -> Result<()> {
    let reply = connect(home).await?.get_status(GetStatusRequest {}).await?.into_inner();
    output.print(&reply, views::status::status(&reply))
}

pub async fn watch(home: &Home, output: &Output) -> Result<()> {
    let mut replies = connect(home).await?.watch(WatchRequest {}).await?.into_inner();
    let mut stop = std::pin::pin!(stop_signal()?);
    let mut transcript = LiveTranscript::default();
    let mut footer = Footer::default();
    loop {
        let reply = tokio::select! {
            reply = replies.message() => reply?,
            () = &mut stop => return Ok(footer.erase()?),
        };
        let Some(reply) = reply else { bail!("the daemon has stopped") };
        footer.erase()?;
        output.print(&reply, transcript.new_rows(&reply))?;
        if terminal::is_interactive() && !output.is_json() {
            footer.draw(&views::live::footer(&reply, terminal::width()))?;
        }
    }
}

pub async fn open_page(home: &Home, no_open: bool, output: &Output) -> Result<()> {
    let page = connect(home).await?.open_page(OpenPageRequest {}).await?.into_inner();
    let bookmark = format!("file://{}", std::path::absolute(home.page_bookmark())?.display());
    output.print(&json!({"url": page.url, "bookmark": bookmark}), [page.url.as_str()])?;
    tracing::info!("That address lasts until the daemon stops. To come back, bookmark {bookmark}");
    if !no_open && let Err(error) = open_in_browser(&page.one_time_url) {
        tracing::warn!("{error:#}; open that address yourself");
    }
    Ok(())
}

pub async fn close_page(home: &Home, output: &Output) -> Result<()> {
    connect_or_start(home).await?.client.close_page(ClosePageRequest {}).await?;
    let message =
        "The page is closed, and no browser is let in any more. `earmark ui` opens it at a new address.";
    output.print(&json!({"revoked": true}), [message])
}
