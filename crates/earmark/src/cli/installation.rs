//! The arguments of the commands that manage tokens, assistants, models and the service.

use std::net::SocketAddr;

use clap::{Args, Subcommand};

use super::help;
use crate::system::assistants::Assistant;
use crate::system::service_manager::ServiceManager;

#[derive(Subcommand)]
pub enum Tokens {
    /// Show each token's name and role (the default)
    #[command(after_help = help::TOKENS_LIST)]
    List,
    /// Create a token, and print it
    #[command(after_help = help::TOKENS_CREATE)]
    Create {
        /// A name to remember it by, such as phone
        name: String,
        /// What it allows: send only sends audio, read only queries, and full does all but manage tokens
        #[arg(long, value_parser = ["send", "read", "full"])]
        role: String,
    },
    /// Make a token stop working
    #[command(after_help = help::TOKENS_REVOKE)]
    Revoke {
        /// The token's name
        name: String,
    },
}

#[derive(Args)]
pub struct Mcp {
    #[command(subcommand)]
    pub action: Option<McpAction>,
    /// The tools to offer. With all, the assistant can also read memories into statements, tick off commitments and save notes
    #[arg(long, global = true, default_value = "default", value_parser = ["default", "all"])]
    pub tools: String,
    /// Serve them at /mcp on this address, to callers with a token. Any address but loopback needs TLS
    #[arg(long, value_name = "ADDRESS")]
    pub http: Option<SocketAddr>,
}

#[derive(Subcommand)]
pub enum McpAction {
    /// Add Earmark to an assistant's settings
    #[command(after_help = help::MCP_INSTALL)]
    Install {
        /// The assistant to connect. Without one, the assistants are listed
        client: Option<Assistant>,
        /// Print what to add to its settings, and change nothing
        #[arg(long, requires = "client")]
        print: bool,
    },
}

#[derive(Subcommand)]
pub enum Models {
    /// Show every model, and whether it is downloaded (the default)
    #[command(after_help = help::MODELS_LIST)]
    List,
    /// Download models, and print their paths
    #[command(after_help = help::MODELS_FETCH)]
    Fetch {
        /// The models: runtime, vad, voiceprint, segmentation, text, parakeet or a whisper size [default: all that your settings need]
        names: Vec<String>,
    },
    /// Delete downloaded models
    #[command(after_help = help::MODELS_REMOVE)]
    Remove {
        /// The models, as `earmark models` names them
        #[arg(required = true)]
        names: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum Service {
    /// Install the service, and start it
    #[command(after_help = help::SERVICE_INSTALL)]
    Install {
        /// Write the service's file, but do not start it
        #[arg(long)]
        no_start: bool,
        /// Print the service's file, and change nothing [default: for this system]
        #[arg(long, value_name = "MANAGER", num_args = 0..=1)]
        print: Option<Option<ServiceManager>>,
    },
    /// Stop the service, and remove it. Your memories stay
    #[command(after_help = help::SERVICE_UNINSTALL)]
    Uninstall,
}
