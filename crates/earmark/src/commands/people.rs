//! `earmark people`.

use anyhow::Result;
use earmark_api::{
    GetPersonRequest, IgnorePersonRequest, ListPeopleRequest, NameVoiceRequest, RemovePersonRequest,
    RenamePersonRequest, SetOtherNameRequest,
};
use earmark_core::text::counted;
use earmark_daemon::Home;

use crate::cli::voices::People;
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::views;

pub async fn people(home: &Home, action: Option<People>, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    let in_memories = |count: u32| counted(count as usize, "memory", "memories");
    match action.unwrap_or(People::List) {
        People::List => {
            let reply = daemon.client.list_people(ListPeopleRequest {}).await?.into_inner();
            output.warn(&reply.warnings);
            output.print(&reply, views::people::people(&reply))
        }
        People::Show { name } => {
            let reply = daemon.client.get_person(GetPersonRequest { name }).await?.into_inner();
            output.print(&reply, views::people::brief(&reply))
        }
        People::Alias { name, other_name, remove } => {
            let reply = daemon
                .client
                .set_other_name(SetOtherNameRequest { name, other_name, remove })
                .await?
                .into_inner();
            output.print(&reply, [format!("This person is found as: {}", reply.names.join(", "))])
        }
        People::Name { voice, name } => {
            let reply = daemon.client.name_voice(NameVoiceRequest { voice, name }).await?.into_inner();
            let lines = counted(reply.lines_named as usize, "past line", "past lines");
            output.print(&reply, [format!("That voice is now {}, which changed {lines}.", reply.name)])
        }
        People::Rename { name, new_name } => {
            let renamed = format!("Renamed {name} to {new_name}");
            let reply =
                daemon.client.rename_person(RenamePersonRequest { name, new_name }).await?.into_inner();
            output.print(&reply, [format!("{renamed} in {}.", in_memories(reply.memories))])
        }
        People::Ignore { name, stop } => {
            let reply = daemon.client.ignore_person(IgnorePersonRequest { name, stop }).await?.into_inner();
            let name = &reply.name;
            let rows = if stop {
                vec![format!("{name} is recorded again.")]
            } else {
                vec![
                    format!(
                        "From now on, speech that may be {name}'s is left out. Some may still get through, above all in a group."
                    ),
                    "`earmark forget --person` with that name deletes what they have said so far.".to_owned(),
                ]
            };
            output.print(&reply, rows)
        }
        People::Remove { name } => {
            let removed = format!("Removed {name}");
            let reply = daemon.client.remove_person(RemovePersonRequest { name }).await?.into_inner();
            output.print(
                &reply,
                [format!("{removed}, who was in {}. Their words stay.", in_memories(reply.memories))],
            )
        }
    }
}
