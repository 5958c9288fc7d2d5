//! Owns the parts and their caches, with one method for each thing that the host asks.

mod address_book;
mod confirmations;
mod continuity;
mod dry_run;
mod fact_indexes;
mod fact_tools;
mod facts;
mod fit;
pub mod forget;
mod guard;
mod intents;
mod kept;
mod memory;
mod messages;
mod note_folders;
mod own_commands;
mod people;
mod prompt;
mod recall;
mod request;
mod run_words;
mod runs;
mod said;
mod setup;
mod sources;
mod speakers;

use std::sync::Arc;

use self::confirmations::Confirmations;
use self::fact_indexes::FactIndexes;
pub use self::fact_tools::FACT_TOOLS;
pub use self::request::Request;
use self::run_words::RunWords;
pub use self::runs::{Admission, Gate, Turnaway};
pub use self::said::History;
use self::said::Sessions;
pub use self::setup::Setup;
use self::setup::Setups;
use crate::briefing::Briefing;
use crate::continuity::Continuity;
use crate::disk;
use crate::guard::Guard;
use crate::history::{Reader, Recorder};
use crate::intents::Intents;
use crate::page_access::PageAccess;
use crate::profiles::Profiles;
use crate::profiles::facts::codes::LinkCodes;
use crate::recall::Recall;
use crate::turn::{Observer, Runs};
use crate::util::log::Log;

pub struct Engine {
    pub log: Log,
    pub profiles: Profiles,
    pub recall: Recall,
    pub continuity: Continuity,
    pub intents: Intents,
    pub guard: Guard,
    pub history: Recorder,
    pub history_reader: Reader,
    pub page_access: PageAccess,
    pub runs: Runs,
    run_words: RunWords,
    pub observer: Observer,
    pub setups: Setups,
    sessions: Sessions,
    fact_indexes: FactIndexes,
    link_codes: LinkCodes,
    confirmations: Confirmations,
}

impl Engine {
    /// A one-shot command passes `watch: false`.
    pub fn new(watch: bool) -> Self {
        let log = Log::default();
        let history = Recorder::new(&log);
        Self {
            profiles: Profiles::new(&log, watch),
            recall: Recall::new(&log, watch),
            continuity: Continuity::new(&log),
            intents: Intents::new(&log),
            guard: Guard::new(&log, &history, watch),
            history,
            history_reader: Reader::default(),
            page_access: PageAccess::default(),
            runs: Runs::default(),
            run_words: RunWords::default(),
            observer: Observer::new(&log),
            setups: Setups::default(),
            sessions: Sessions::default(),
            fact_indexes: FactIndexes::default(),
            link_codes: LinkCodes::default(),
            confirmations: Confirmations::default(),
            log,
        }
    }

    pub fn setup(&self, config: Option<&str>) -> disk::Result<Arc<Setup>> {
        self.setups.get(config, &self.log)
    }

    /// Withholding is never silent.
    fn logged(&self, briefing: Briefing) -> Briefing {
        for omission in briefing.omissions.iter().filter(|omission| omission.logged) {
            self.log
                .of(omission.part)
                .left_out(&omission.what, &omission.reason);
        }
        briefing
    }
}
