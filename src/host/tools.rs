//! The host's tools, by what they can reach. A tool that is not listed here is `Unbounded`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// It reaches nobody's files or conversations.
    Harmless,
    /// It runs other tools, each of which is checked by itself.
    Wrapper,
    /// It reads the files that its arguments name.
    Reads,
    Lists,
    Writes,
    /// It writes the files that a patch names.
    Patches,
    MemorySearch,
    MemoryGet,
    /// It shows the status of the session that it names.
    Status,
    OtherSessions,
    Message,
    /// The shell, the browser, subagents, and whatever else can reach anything.
    Unbounded,
}

/// The `toolKind` of code mode's script runner, which has the shell's name.
pub const CODE_MODE: &str = "code_mode_exec";

/// The arguments in which a tool that `Reads`, or a message, names a file or a list of files.
pub const FILE_ARGUMENTS: [&str; 12] = [
    "path",
    "paths",
    "filePath",
    "pdf",
    "pdfs",
    "image",
    "images",
    "media",
    "mediaUrl",
    "mediaUrls",
    "fileUrl",
    "url",
];

impl Tool {
    pub fn named(name: &str) -> Self {
        match name {
            "web_search" | "web_fetch" | "x_search" | "tts" => Self::Harmless,
            "ask_user" | "progress_card" | "sessions_yield" | "get_goal" => Self::Harmless,
            "heartbeat_respond" | "structured_output" => Self::Harmless,
            "tool_search" | "tool_describe" => Self::Harmless,
            // Ours, which check their caller themselves.
            "log_activity" | "message_leave" | "list_trigger_types" => Self::Harmless,
            "intent_create" | "intent_update" | "intent_list" => Self::Harmless,
            "profile_remember" | "profile_forget" => Self::Harmless,
            "tool_call" | "tool_search_code" | "wait" => Self::Wrapper,
            "read" | "pdf" | "view_image" | "image_generate" => Self::Reads,
            "ls" => Self::Lists,
            "write" | "edit" => Self::Writes,
            "apply_patch" => Self::Patches,
            "memory_search" => Self::MemorySearch,
            "memory_get" => Self::MemoryGet,
            "session_status" => Self::Status,
            "sessions" | "sessions_list" | "sessions_history" | "sessions_search" => {
                Self::OtherSessions
            }
            "sessions_send" | "transcripts" => Self::OtherSessions,
            "conversations_list" | "conversations_send" | "conversations_turn" => {
                Self::OtherSessions
            }
            "message" => Self::Message,
            _ => Self::Unbounded,
        }
    }
}

/// The tool whose grant covers `name`, which is of no use without it.
pub fn granted_as(name: &str) -> &str {
    match name {
        "process" => "exec",
        "subagents" | "agents_list" | "agents_wait" => "sessions_spawn",
        _ => name,
    }
}
