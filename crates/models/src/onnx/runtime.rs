//! Opens ONNX Runtime's library, and creates sessions in it.

use std::fmt::Display;
use std::path::Path;

use earmark_core::ports::Fault;
use ort::environment::Environment;
use ort::session::Session;
use ort::session::builder::{GraphOptimizationLevel, SessionBuilder};

/// A handle to ONNX Runtime, once its library is loaded.
#[derive(Debug, Clone)]
pub struct Runtime {
    environment: Environment,
}

impl Runtime {
    /// Unless this variable is `1` when the library starts, the library reports to Microsoft and keeps a device id
    /// in the user's cache. Its own switch, `with_telemetry`, comes too late to stop that.
    ///
    /// Only a process with one thread can safely set a variable. So the program sets it, and it is checked here.
    pub const NO_TELEMETRY_VARIABLE: &str = "ORT_DISABLE_TELEMETRY";

    pub(crate) fn open_library(path: &Path) -> Result<Self, Fault> {
        if std::env::var_os(Self::NO_TELEMETRY_VARIABLE).is_none_or(|value| value != "1") {
            let variable = Self::NO_TELEMETRY_VARIABLE;
            return Err(cannot_load(format!(
                "it would send telemetry; start this program with {variable}=1"
            )));
        }
        let options = ort::init_from(path).map_err(cannot_load)?;
        let environment = options.with_telemetry(false).build().map_err(cannot_load)?;
        Ok(Self { environment })
    }

    /// Options for a session whose threads sleep when they have no work. By default they would spin.
    pub(crate) fn session_options(&self, threads: usize) -> ort::Result<SessionBuilder> {
        Ok(Session::builder(&self.environment)?
            .with_intra_threads(threads)?
            .with_inter_threads(1)?
            .with_intra_op_spinning(false)?)
    }

    /// A session on one thread, for a model file.
    pub(crate) fn session_from_file(&self, path: &Path) -> ort::Result<Session> {
        self.session_options(1)?.commit_from_file(path)
    }

    /// A session for a graph that Earmark wrote. Such a graph is already as it should run, so it is not
    /// optimised. The shapes of its inputs differ from call to call, so no memory is planned ahead.
    pub(crate) fn session_from_graph(&self, model: &[u8], threads: usize) -> ort::Result<Session> {
        self.session_options(threads)?
            .with_optimization_level(GraphOptimizationLevel::Disable)?
            .with_memory_pattern(false)?
            .commit_from_memory(model)
    }
}

fn cannot_load(cause: impl Display) -> Fault {
    Fault(format!("cannot load ONNX Runtime: {cause}"))
}
