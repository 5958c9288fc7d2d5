//! Forgetting a person: all that is held on them, and removing it. It is safe beside a running
//! gateway, and inside one.

mod job;
mod person;
mod report;
mod stores;

use std::sync::Arc;

use self::job::Job;
pub use self::job::Mode;
use self::person::Person;
pub use self::report::{Finding, PersonData};
use super::{Engine, Request, Setup};
use crate::host::Store;
use crate::identity::Identity;
use crate::profiles::admin::{Collision, move_out};

impl Engine {
    /// Covers every id in the profile of `id`, for one `agent` or for all. It waits for the disk.
    pub fn forget(
        &self,
        setup: &Arc<Setup>,
        id: &Identity,
        agent: Option<&str>,
        mode: Mode,
    ) -> Result<PersonData, Collision> {
        let agents = match agent {
            Some(agent) => vec![agent.to_owned()],
            None => setup.config.agent_ids(),
        };
        let as_operator = |agent: &String| Request::operators_dry_run(setup.clone(), agent);
        let requests = Vec::from_iter(agents.iter().map(as_operator));
        let person = Person::find(self, &requests, id, mode == Mode::Remove)?;
        let mut job = Job::new(self, &requests, agent, person, mode);
        for store in Store::ALL {
            let visited = stores::visit(*store, &mut job);
            job.attempt(visited);
        }
        // The profile goes last, because a second try needs it to know their other ids.
        if job.removes() && !job.has_failed() {
            for file in job.person.profiles.clone() {
                let moved = job.attempt(move_out(&file, job.places()));
                job.data.moved_to.extend(moved);
            }
        }
        job.data.removed = job.removes() && !job.has_failed();
        Ok(job.data)
    }
}
