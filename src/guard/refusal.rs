//! Why a call is refused, in words for the model. None of them shows whether a file exists.

use std::path::PathBuf;

use crate::util::event_loop::WouldBlock;

/// Every refusal holds it.
pub const ADVICE: &str = "Do not try another way round. If you cannot answer without it, say in \
    one plain sentence that you are not allowed to do that here.";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("that file is private, and is not shared with this chat")]
    Private,
    #[error(
        "only this chat's own files, the notes shared with it, skills and the folder {}/ can be \
         read here", .0.display()
    )]
    OutOfReach(PathBuf),
    #[error(
        "that file was not sent to this chat, or was sent before a restart; it can be sent again"
    )]
    OthersMedia,
    #[error("files can be changed here only in the folder {}/", .0.display())]
    NotWritable(PathBuf),
    #[error("only people and rooms that have a profile can change files")]
    Stranger,
    #[error("other conversations cannot be seen or written to from this chat")]
    OtherSessions,
    #[error("the person who asked has not been granted {0}")]
    NotGranted(String),
    #[error(
        "on this runtime a command's output cannot be kept free of private text, so it runs only \
         in an owner's own chat, or once an owner has sent: /brief allow exec {0}"
    )]
    UnscreenedShell(String),
    #[error("on this runtime a private file can be changed only in an owner's own chat")]
    UnscreenedChange,
    #[error("the path cannot be resolved")]
    Unresolved,
    #[error("the argument `{0}` is missing or of the wrong type")]
    BadArgument(&'static str),
    #[error("the call could not be checked")]
    Fault(String),
}

/// What ends a check early.
#[derive(Debug)]
pub enum Stop {
    WouldBlock,
    Refused(Refusal),
}

pub type Checked<T> = Result<T, Stop>;

impl Refusal {
    /// `step` is what an owner can do about it.
    pub fn for_model(&self, step: Option<&str>) -> String {
        let step = step.map(|step| format!(" {step}")).unwrap_or_default();
        format!("Not allowed: {self}. {ADVICE}{step}")
    }
}

impl From<WouldBlock> for Stop {
    fn from(_: WouldBlock) -> Self {
        Self::WouldBlock
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Parts a refusal, which is an answer, from having to move to a worker.
pub fn settled<T>(checked: Checked<T>) -> Result<Result<T, Refusal>, WouldBlock> {
    match checked {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Refused(refusal)) => Ok(Err(refusal)),
        Err(Stop::WouldBlock) => Err(WouldBlock),
    }
}
