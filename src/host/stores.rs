//! The registry of every place in which we keep something. `forget` goes through all of it, so a
//! new store does not compile until `engine/forget/stores.rs` says what it holds on a person.

use std::path::PathBuf;

use super::paths::HostPaths;

macro_rules! stores {
    ($($(#[$about:meta])* $store:ident => $folder:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub enum Store {
            $($(#[$about])* $store,)*
        }

        impl Store {
            pub const ALL: &[Self] = &[$(Self::$store),*];

            /// The name of its folder among our own records, unless a setting says where it is.
            pub fn folder_name(self) -> Option<&'static str> {
                match self {
                    $(Self::$store => $folder,)*
                }
            }
        }
    };
}

// `forget` takes them in this order.
stores! {
    Profiles => None,
    /// The members in rooms' files.
    Rosters => None,
    /// Recaps, resets and crashes.
    Continuity => Some("continuity"),
    /// Ours, in a vault.
    Checkpoints => None,
    /// It follows `Continuity`, whose mark stops what a gateway has yet to write.
    History => Some("history"),
    Senders => Some("senders"),
    Chats => Some("chats"),
    Intents => None,
    Activity => None,
    /// Their audiences and their recent events.
    Sources => None,
    /// Those that were left for a person, in the intents store.
    Messages => None,
    /// The guard's copies of files without their hidden text.
    Views => None,
    /// Notes are not ours, but we search them and keep their vectors.
    Vectors => Some("vectors"),
    Model => Some("model"),
    /// Profiles that a command took out of a workspace.
    Removed => Some("removed"),
    Install => Some("install"),
    /// Private facts, the links between ids, and the shared facts in profiles.
    Facts => Some("facts"),
}

impl Store {
    /// Where it is, if it is among our own records.
    pub fn folder(self, places: &HostPaths) -> PathBuf {
        let name = self.folder_name();
        places.own().join(name.expect("a setting places this one"))
    }
}
