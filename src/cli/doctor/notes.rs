//! The folders that recall searches, and what of them it leaves out.

use super::diagnosis::Diagnosis;
use super::fix::{ENTRY, by_hand, command, set};
use crate::cli::searched_folder::searched_folders;
use crate::cli::shell::quoted;
use crate::engine::{Engine, Request};
use crate::recall::unmatched_patterns;

pub fn check(report: &mut Diagnosis, engine: &Engine, request: &Request) {
    let setup = &request.setup;
    let folders = request.note_folders();
    for fault in &folders.shares.faults {
        let file = setup.config.places.config_file.display();
        report.problem(
            format_args!("{fault}, so it is shared with nobody"),
            by_hand(format_args!("correct {ENTRY}.config.notes in {file}")),
        );
    }
    if !setup.vault.enabled || setup.recall.max_results == 0 {
        return;
    }
    let counts = engine.count_notes(request, &folders).unwrap_or_default();
    for (at, mut folder) in searched_folders(request).into_iter().enumerate() {
        folder.files = counts.files.get(at).copied();
        if folder.listed && !folder.exists {
            let path = folder.path.display();
            report.note(
                format_args!("{path} is listed in `notes`, but is not a folder"),
                by_hand("create it, or correct the setting"),
            );
        }
        if folder.exists && !folder.audience.is_empty() {
            let path = folder.path.display();
            for pattern in unmatched_patterns(&folder.path, &folder.exclude) {
                report.note(
                    format_args!("{path} is shared without {pattern}, which matches nothing there"),
                    by_hand("correct the pattern, if it was meant for something that exists"),
                );
            }
        }
        report.searched(folder);
    }
    for error in &counts.errors {
        report.problem(error, by_hand("let the gateway's user read it"));
    }
    for link in folders.unfollowed_links() {
        let message = format!(
            "{} is a link to a folder, which is not followed, so its notes are not recalled",
            link.named.display()
        );
        let target = quoted(link.real.display());
        report.note(
            message,
            command(format_args!("clawbrief notes add {target}")),
        );
    }
    if counts.left_out > 0 {
        let mib = setup.recall.memory_bytes >> 20;
        let message = format!(
            "the notes in {folders} need more than {mib} MiB of memory, so the oldest {} are not \
             recalled; exclude some, or allow more if this machine has it",
            counts.left_out
        );
        let setting = format!("{ENTRY}.config.notesMemoryMb");
        report.note(message, set(&setting, 2 * mib));
    }
}
