//! Why a tool call is refused. Each message says what to change.

#[derive(Debug, thiserror::Error)]
pub enum ToolRefusal {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    TooMany(String),
    #[error("{0}")]
    Store(String),
}

impl ToolRefusal {
    pub(super) fn input(message: impl ToString) -> Self {
        Self::Input(message.to_string())
    }

    /// For `/tools/invoke`.
    pub fn http_status(&self) -> u32 {
        match self {
            Self::Input(_) => 400,
            Self::Forbidden(_) => 403,
            Self::TooMany(_) => 429,
            Self::Store(_) => 503,
        }
    }
}
