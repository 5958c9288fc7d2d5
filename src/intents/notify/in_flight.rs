//! The sends of this process whose outcome is not yet on disk.

use std::sync::Arc;

use super::marker::SendingMarker;
use super::route::NotifyRoute;
use crate::intents::store::StoreFile;

const MAX_UNANSWERED: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    /// The intent's.
    pub id: String,
    pub route: NotifyRoute,
    pub text: String,
}

/// A notification that is `sending` on disk. Its outcome must be reported under `token`.
#[derive(Clone)]
pub struct ClaimedSend {
    pub token: String,
    pub notification: Notification,
}

#[derive(Clone, Debug)]
pub enum SendOutcome {
    Sent,
    /// It waits among the messages for its person's next direct turn.
    Left,
    /// It certainly did not go.
    Refused(String),
    /// It may have gone.
    Doubtful(String),
}

#[derive(Clone)]
pub struct SendInFlight {
    pub claimed: ClaimedSend,
    /// `None` until the sender reports it.
    pub outcome: Option<SendOutcome>,
    file: StoreFile,
    _marker: Option<Arc<SendingMarker>>,
}

#[derive(Clone, Default)]
pub struct InFlight(Vec<SendInFlight>);

impl InFlight {
    /// Keeps `marker` until the send is forgotten.
    pub fn add(
        &mut self,
        claimed: ClaimedSend,
        file: StoreFile,
        marker: Option<Arc<SendingMarker>>,
    ) {
        self.0.push(SendInFlight {
            claimed,
            outcome: None,
            file,
            _marker: marker,
        });
    }

    pub fn report(&mut self, token: &str, outcome: SendOutcome) {
        if let Some(send) = self.0.iter_mut().find(|send| send.claimed.token == token) {
            send.outcome = Some(outcome);
        }
    }

    /// Forgets the sends with an outcome, if their file is among those that are `up_to_date`.
    pub fn forget_recorded(&mut self, up_to_date: &[StoreFile]) {
        self.0
            .retain(|send| send.outcome.is_none() || !up_to_date.contains(&send.file));
    }

    pub fn is_full(&self) -> bool {
        let unanswered = self.0.iter().filter(|send| send.outcome.is_none());
        unanswered.count() >= MAX_UNANSWERED
    }

    pub fn has_intent(&self, id: &str) -> bool {
        self.0.iter().any(|send| send.claimed.notification.id == id)
    }

    pub fn with_token(&self, token: &str) -> Option<SendInFlight> {
        self.find(|claimed| claimed.token == token)
    }

    pub fn with_notification(&self, notification: &Notification) -> Option<SendInFlight> {
        self.find(|claimed| claimed.notification == *notification)
    }

    fn find(&self, is_wanted: impl Fn(&ClaimedSend) -> bool) -> Option<SendInFlight> {
        self.0.iter().find(|send| is_wanted(&send.claimed)).cloned()
    }
}
