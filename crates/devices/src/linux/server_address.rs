//! Where the sound server is, by the same variables and rules as in PulseAudio's own client library.

use std::path::{Path, PathBuf};

/// The sockets to try, in order. `variable` gives the value of an environment variable.
pub(super) fn sockets(variable: impl Fn(&str) -> Option<String>) -> Vec<PathBuf> {
    let variable = |name| variable(name).filter(|value| !value.trim().is_empty());
    if let Some(servers) = variable("PULSE_SERVER") {
        return servers.split_whitespace().filter_map(socket_of).collect();
    }
    let folder = match variable("PULSE_RUNTIME_PATH") {
        Some(folder) => Some(PathBuf::from(folder)),
        None => variable("XDG_RUNTIME_DIR").map(|folder| Path::new(&folder).join("pulse")),
    };
    folder.map(|folder| folder.join("native")).into_iter().collect()
}

/// The socket in an address such as `unix:/run/pulse/native` or `/run/pulse/native`. Any other is on the network.
pub(super) fn socket_of(address: &str) -> Option<PathBuf> {
    // The id of the computer that the address is meant for may come first, in braces.
    let address = address.strip_prefix('{').and_then(|rest| Some(rest.split_once('}')?.1)).unwrap_or(address);
    match address.strip_prefix("unix:") {
        Some(path) => Some(path.into()),
        None if address.starts_with('/') => Some(address.into()),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_server_is_the_only_one_that_is_tried() {
        for (name, value, expected) in [
            ("PULSE_SERVER", "/a", &["/a"][..]),
            ("PULSE_SERVER", "{id}unix:/a tcp:studio unix:/b", &["/a", "/b"]),
            ("PULSE_SERVER", "studio", &[]),
            ("PULSE_SERVER", "", &["/run/pulse/native"]),
            ("PULSE_RUNTIME_PATH", "/a", &["/a/native"]),
        ] {
            let variables = [(name, value), ("XDG_RUNTIME_DIR", "/run")];
            let variable =
                |wanted: &str| Some(variables.iter().find(|(name, _)| *name == wanted)?.1.to_owned());
            assert_eq!(sockets(variable), expected.iter().map(PathBuf::from).collect::<Vec<_>>(), "{value}");
        }
    }
}
