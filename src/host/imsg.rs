//! Asks `imsg`, the program behind the host's iMessage channel, who is in a chat. The channel has
//! that in each message, and passes it on only for a chat that it already takes for a group.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Config;
use super::accounts::Account;
use super::channel::IMESSAGE;
use crate::disk::{self, At};
use crate::util::event_loop;
use crate::util::json::{id_text, items, non_blank};

/// What the host allows its own probe.
const TIMEOUT: Duration = Duration::from_secs(10);
/// The list starts with the chats that have had a message last.
const LISTED_CHATS: usize = 100;
const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// What Messages has in the guid of a group, where that of a direct chat has `;-;`.
const GROUP_MARK: &str = ";+;";

pub struct Imsg {
    program: PathBuf,
    database: Option<PathBuf>,
}

impl Config {
    /// The program as the host starts it for `account`.
    pub fn imsg(&self, account: &str) -> Option<Imsg> {
        let account = self.imessage_account(account)?;
        let path = |key| {
            let path = non_blank(account.setting(key))?;
            Some(match path.strip_prefix("~/") {
                Some(rest) => self.places.user_home.join(rest),
                None => path.into(),
            })
        };
        Some(Imsg {
            program: path("cliPath").unwrap_or_else(|| "imsg".into()),
            database: path("dbPath"),
        })
    }

    /// Whether the host routes `chat` as a group, whatever its messages say.
    pub fn lists_imessage_group(&self, account: &str, chat: &str) -> bool {
        self.imessage_account(account)
            .is_some_and(|account| !account.setting("groups")[chat].is_null())
    }

    fn imessage_account(&self, id: &str) -> Option<Account<'_>> {
        let is_it =
            |account: &Account| account.channel == IMESSAGE && account.id.eq_ignore_ascii_case(id);
        self.accounts().into_iter().find(is_it)
    }
}

impl Imsg {
    /// Whether Messages lists `chat` as one with several people.
    pub fn shows_group(&self, chat: &str) -> disk::Result<bool> {
        event_loop::forbid("run imsg");
        let mut command = Command::new(&self.program);
        command.args(["rpc", "--json"]);
        if let Some(database) = &self.database {
            command.arg("--db").arg(database);
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().at(&self.program)?;
        let chats = list_chats(&mut child);
        // Both fail only for a program that has ended already.
        let _ = child.kill();
        let _ = child.wait();
        let chats = chats.at(&self.program)?;
        Ok(chats
            .iter()
            .any(|listed| id_text(&listed["id"]) == Some(chat) && is_group(listed)))
    }
}

fn list_chats(child: &mut Child) -> io::Result<Vec<Value>> {
    let output = child.stdout.take().expect("it is piped");
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let lines = BufReader::new(output.take(MAX_OUTPUT_BYTES)).lines();
        // A wrapper that logs in to another machine may print a greeting first.
        let answer = lines
            .map_while(Result::ok)
            .filter_map(|line| serde_json::from_str::<Value>(&line).ok())
            .find(|message| id_text(&message["id"]) == Some("1"));
        sender.send(answer)
    })?;
    let request = json!({
        "jsonrpc": "2.0",
        "id": 1,
        "method": "chats.list",
        "params": { "limit": LISTED_CHATS },
    });
    let input = child.stdin.as_mut().expect("it is piped");
    input.write_all(format!("{request}\n").as_bytes())?;
    let answer = receiver.recv_timeout(TIMEOUT).ok().flatten();
    let chats = answer.and_then(|answer| answer["result"]["chats"].as_array().cloned());
    chats.ok_or_else(|| io::Error::other("it gave no list of chats"))
}

/// The participants leave out the Mac's own account.
fn is_group(chat: &Value) -> bool {
    let has_mark = |key| non_blank(&chat[key]).is_some_and(|id| id.contains(GROUP_MARK));
    chat["is_group"] == true
        || items(&chat["participants"]).len() > 1
        || ["guid", "identifier"].into_iter().any(has_mark)
}
