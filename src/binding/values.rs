//! The plain values that cross between JavaScript and the engine.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use crate::briefing::{Briefing, Escaped};
use crate::guard::chat_command;
use crate::guard::notices::Notice;
use crate::host::Runtime;
use crate::util::log;
use crate::{profiles, turn};

/// What the host said about a turn or a tool call. None of it may come from the model.
#[napi(object, object_to_js = false)]
pub struct HostFacts {
    /// The host's config as JSON. Without it, the config file is read.
    pub config: Option<String>,
    /// Set in place of `config` just after `readConfigFile`, so that the event loop reads nothing.
    pub is_config_read: Option<bool>,
    pub session_key: Option<String>,
    pub agent_id: Option<String>,
    pub workspace_dir: Option<String>,
    /// The provider, such as `telegram`.
    pub channel: Option<String>,
    pub sender_id: Option<String>,
    /// Whether they come with a command such as `/new`, for which the host respells the sender.
    pub is_command: Option<bool>,
    pub sender_name: Option<String>,
    pub chat_id: Option<String>,
    /// `user`, `heartbeat`, `cron` and so on.
    pub trigger: Option<String>,
    /// The kind of the host's `inputProvenance`.
    pub provenance: Option<String>,
    /// Its `sourceSessionKey` and `sourceTool`.
    pub source_key: Option<String>,
    pub source_tool: Option<String>,
    /// The id of the host's diagnostic trace.
    pub trace: Option<String>,
    pub run_id: Option<String>,
    /// Only tools and `before_agent_run` are given it.
    pub sender_is_owner: Option<bool>,
    /// Where a cron run's job delivers.
    pub delivery: Option<Delivery>,
}

#[napi(object, object_to_js = false)]
pub struct Delivery {
    pub mode: Option<String>,
    pub channel: Option<String>,
    pub to: Option<String>,
    /// The conversation to which the job is bound.
    pub session: Option<String>,
}

impl From<HostFacts> for turn::HostFacts {
    fn from(facts: HostFacts) -> Self {
        Self {
            session_key: facts.session_key,
            agent_id: facts.agent_id,
            workspace_dir: facts.workspace_dir,
            channel: facts.channel,
            sender_id: facts.sender_id,
            is_command: facts.is_command == Some(true),
            chose_key: false,
            sender_name: facts.sender_name,
            chat_id: facts.chat_id,
            trigger: facts.trigger,
            provenance: facts.provenance,
            source_key: facts.source_key,
            source_tool: facts.source_tool,
            trace: facts.trace,
            origin: None,
            runtime: Runtime::default(),
            run_id: facts.run_id,
            sender_is_owner: facts.sender_is_owner,
            delivery: facts.delivery.map(|own| turn::Delivery {
                mode: own.mode,
                channel: own.channel,
                to: own.to,
                session: own.session,
            }),
        }
    }
}

/// A bootstrap file that is already there.
#[napi(object, object_to_js = false)]
pub struct PresentFile {
    pub name: Option<String>,
    pub path: Option<String>,
}

impl From<PresentFile> for profiles::Present {
    fn from(file: PresentFile) -> Self {
        Self {
            name: file.name.unwrap_or_default(),
            path: file.path.unwrap_or_default(),
        }
    }
}

/// An entry for the host's `bootstrapFiles`.
#[napi(object, object_from_js = false)]
pub struct BootstrapFile {
    pub name: String,
    pub path: String,
    #[napi(ts_type = "string")]
    pub content: LongString,
    pub missing: bool,
}

impl BootstrapFile {
    pub fn all(briefing: &Briefing) -> Vec<Self> {
        let file = |(section, path): (&crate::briefing::Section, &std::path::Path)| Self {
            name: section.title.clone(),
            path: path.to_string_lossy().into_owned(),
            content: LongString::Shared(section.text.clone()),
            missing: false,
        };
        briefing.files().map(file).collect()
    }
}

/// A message for an owner.
#[napi(object, object_from_js = false)]
pub struct OwnerNotice {
    pub channel: String,
    pub target: String,
    pub account: Option<String>,
    pub text: String,
}

impl From<Notice> for OwnerNotice {
    fn from(
        Notice {
            channel,
            target,
            account,
            text,
        }: Notice,
    ) -> Self {
        Self {
            channel,
            target,
            account,
            text,
        }
    }
}

/// A change to a list in the host's config, as that is when it is saved.
#[napi(object, object_from_js = false)]
pub struct ListChange {
    pub key: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl From<chat_command::ListChange> for ListChange {
    fn from(
        chat_command::ListChange {
            key,
            removed,
            added,
        }: chat_command::ListChange,
    ) -> Self {
        Self {
            key,
            removed,
            added,
        }
    }
}

/// A line for the gateway's log.
#[napi(object, object_from_js = false)]
pub struct LogLine {
    #[napi(ts_type = "'info' | 'warn'")]
    pub level: &'static str,
    pub text: String,
}

impl From<log::Entry> for LogLine {
    fn from(entry: log::Entry) -> Self {
        Self {
            level: if entry.is_warning() { "warn" } else { "info" },
            text: entry.text,
        }
    }
}

/// A long string. It crosses in one of V8's own encodings, which is several times faster than as
/// UTF-8.
pub enum LongString {
    Own(String),
    Shared(Escaped),
}

impl TypeName for LongString {
    fn type_name() -> &'static str {
        "string"
    }

    fn value_type() -> ValueType {
        ValueType::String
    }
}

impl ToNapiValue for LongString {
    unsafe fn to_napi_value(env: sys::napi_env, value: Self) -> Result<sys::napi_value> {
        let env = Env::from_raw(env);
        let text = match &value {
            Self::Own(text) => text,
            Self::Shared(text) => text.as_str(),
        };
        if text.is_ascii() {
            return Ok(env.create_string_latin1(text)?.raw());
        }
        let mut units = vec![0; text.len()];
        let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
        Ok(env.create_string_utf16(&units[..length])?.raw())
    }
}
