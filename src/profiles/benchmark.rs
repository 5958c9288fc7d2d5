//! Times the index on a user's own folder, for `npm run benchmark`.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use super::index::{self, ProfileIndex};
use super::settings::IndexSettings;
use super::{audit, file_name, profile};
use crate::disk;
use crate::identity::Kind;
use crate::util::event_loop;
use crate::util::log::Log;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Benchmark {
    contacts_dir: PathBuf,
    files: usize,
    identities: usize,
    collisions: usize,
    cold_index_build_ms: Timing,
    warm_identity_lookup_ms: Timing,
    direct_profile_read_ms: Timing,
}

#[derive(Serialize)]
struct Timing {
    median: f64,
    p95: f64,
}

pub fn benchmark(folder: &Path, runs: usize) -> disk::Result<Benchmark> {
    let workspace = audit::likely_workspace(folder);
    let settings = IndexSettings::default();
    let audit = audit::audit(folder, workspace, Kind::Person, false)?;
    let build = || {
        let rules = index::rules(folder, workspace, settings, false);
        let mut index = ProfileIndex::new(Kind::Person, rules, settings, Log::default());
        event_loop::never(|| index.refresh());
        index
    };
    let mut index = build();
    let sample = index.claims().find_map(|(name, ids)| {
        Some((
            ids.first()
                .cloned()
                .or_else(|| file_name::identity(name, Kind::Person))?,
            folder.join(&**name),
        ))
    });
    let (identity, path) =
        sample.ok_or_else(|| disk::Error::invalid(folder, "no profile in it has an identity"))?;
    Ok(Benchmark {
        contacts_dir: audit.contacts_dir,
        files: audit.indexed_files,
        identities: audit.resolvable_identities,
        collisions: audit.explicit_identity_collisions.len(),
        cold_index_build_ms: time(runs, build),
        warm_identity_lookup_ms: time(runs, || event_loop::never(|| index.lookup(&identity))),
        direct_profile_read_ms: time(runs, || disk::read(&path, profile::MAX_BYTES)),
    })
}

fn time<T>(runs: usize, mut work: impl FnMut() -> T) -> Timing {
    let once = |_| {
        let began = Instant::now();
        let _result = black_box(work());
        began.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..runs.max(1)).map(once).collect();
    times.sort_by(f64::total_cmp);
    Timing {
        median: times[times.len() / 2],
        p95: times[times.len() * 95 / 100],
    }
}
