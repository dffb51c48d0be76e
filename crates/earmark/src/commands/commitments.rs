//! `earmark commitments`.

use anyhow::Result;
use earmark_api::{EditCommitmentRequest, ListCommitmentsRequest};
use earmark_daemon::Home;
use serde_json::json;

use crate::cli::owed::{CommitmentAction, CommitmentId, Commitments};
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::views;

pub async fn commitments(home: &Home, options: Commitments, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    if let Some(action) = options.action {
        let commitment = daemon
            .client
            .edit_commitment(edit_request(action))
            .await?
            .into_inner()
            .commitment
            .unwrap_or_default();
        return output.print(&commitment, views::commitments::block(&commitment));
    }
    let mut request = ListCommitmentsRequest {
        time_from: options.period.time_from.unwrap_or_default(),
        time_to: options.period.time_to.unwrap_or_default(),
        with: options.with,
        state: options.state,
        cursor: String::new(),
    };
    let mut commitments = Vec::new();
    loop {
        let page = daemon.client.list_commitments(request.clone()).await?.into_inner();
        commitments.extend(page.commitments);
        let Some(cursor) = page.next_cursor else { break };
        request.cursor = cursor;
    }
    output.print(&json!({"commitments": commitments}), views::commitments::list(&commitments))
}

fn edit_request(action: CommitmentAction) -> EditCommitmentRequest {
    let of = |action: &str, CommitmentId { id }| EditCommitmentRequest {
        id,
        action: action.to_owned(),
        ..Default::default()
    };
    match action {
        CommitmentAction::Done(id) => of("done", id),
        CommitmentAction::Cancel(id) => of("cancel", id),
        CommitmentAction::Reopen(id) => of("reopen", id),
        CommitmentAction::Dismiss(id) => of("dismiss", id),
        CommitmentAction::Due { commitment, due } => {
            EditCommitmentRequest { due: due.join(" "), ..of("due", commitment) }
        }
        CommitmentAction::Add { text, to, due } => EditCommitmentRequest {
            action: "add".to_owned(),
            text: text.join(" "),
            to: to.unwrap_or_default(),
            due: due.unwrap_or_default(),
            id: String::new(),
        },
    }
}
