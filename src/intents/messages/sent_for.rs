//! Whose intent a notification comes from, for when it has to wait as a message.

use crate::identity::Identity;
use crate::intents::store::{IntentStore, StoreFile};
use crate::util::time::Clock;

#[derive(Default)]
pub struct SentFor {
    pub maker: Option<Identity>,
    pub origin: Option<String>,
    pub agent: String,
    /// Its addressee if it has one, or else the chat that it was made in.
    pub ids: Vec<Identity>,
}

impl SentFor {
    /// It is empty if the intent `id` has gone.
    pub fn intent(store: &IntentStore, id: &str, clock: &Clock) -> Self {
        let files = StoreFile::BOTH.map(|file| store.read(file, clock).unwrap_or_default());
        let mut intents = files.iter().flat_map(|file| file.intents());
        let Some(intent) = intents.find(|intent| intent.id == id) else {
            return Self::default();
        };
        let parties = &intent.parties;
        let chat = parties.addressee.as_ref().unwrap_or(&parties.made_in);
        Self {
            maker: parties.maker.clone(),
            origin: intent.origin.clone(),
            agent: parties.agent.clone(),
            ids: chat.ids.clone(),
        }
    }
}
