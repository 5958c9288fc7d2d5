//! The exact name of an identity's file, `<channel>-<id>.md`, and the way back.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::identity::{self, Identity, Kind};

/// What common disks allow.
pub const MAX_BYTES: usize = 255;

pub fn of(identity: &Identity) -> String {
    let value = identity.value();
    let is_reserved = |c| matches!(c, '/' | '\\') || (cfg!(windows) && "<>:\"|?*".contains(c));
    // An id that starts with `~` is encoded too, or it could pass for another id's encoding.
    if value.starts_with('~') || value.contains(is_reserved) {
        [
            identity.channel(),
            "-~",
            &URL_SAFE_NO_PAD.encode(value),
            ".md",
        ]
        .concat()
    } else {
        [identity.channel(), "-", value, ".md"].concat()
    }
}

/// `name` without its `.md`, in any case.
pub fn stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("md").then_some(stem)
}

pub fn is_indexed(name: &str) -> bool {
    stem(name).is_some() && !name.starts_with(['_', '.'])
}

/// Whether the file `name` is `identity`'s by name. `exact` is `of(identity)`.
pub fn matches(name: &str, exact: &str, identity: &Identity, kind: Kind) -> bool {
    let (Some(name), Some(exact)) = (stem(name), stem(exact)) else {
        return false;
    };
    let Some((channel, value)) = name.split_at_checked(identity.channel().len()) else {
        return false;
    };
    let wanted = &exact[channel.len()..];
    let any_case = identity.ignores_case(kind) && !wanted.starts_with("-~");
    channel.eq_ignore_ascii_case(identity.channel())
        && (value == wanted || (any_case && value.to_lowercase() == wanted.to_lowercase()))
}

/// The identity that `name` stands for. `ann-lee.md` is a person's name, and not the id `lee` on a
/// channel `ann`.
pub fn identity(name: &str, kind: Kind) -> Option<Identity> {
    let (identity, looks_like_id) = read(name, kind)?;
    looks_like_id.then_some(identity)
}

/// As `identity`, but on any channel, so that `ann-lee.md` is `ann:lee`.
pub fn any_identity(name: &str, kind: Kind) -> Option<Identity> {
    read(name, kind).map(|(identity, _)| identity)
}

/// Also tells whether the name looks like an id.
fn read(name: &str, kind: Kind) -> Option<(Identity, bool)> {
    let stem = stem(name)?;
    let mut splits = stem
        .match_indices('-')
        .map(|(at, _)| (&stem[..at], &stem[at + 1..]));
    let (channel, value) = splits
        .find(|(channel, _)| identity::is_known_channel(channel))
        .or(stem.split_once('-'))?;
    let identity = match value.strip_prefix('~') {
        Some(encoded) => Identity::new(
            kind,
            channel,
            str::from_utf8(&URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()?,
        ),
        None => Identity::new(kind, channel, value),
    };
    let is_id = identity::is_known_channel(channel)
        || value.contains(|c: char| c.is_ascii_digit() || "@~".contains(c));
    let identity = identity.ok()?;
    matches(name, &of(&identity), &identity, kind).then_some((identity, is_id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_literal_id_cannot_pass_for_an_encoded_one() {
        let slashed = Identity::person("irc", "a/b").unwrap();
        assert_eq!(of(&slashed), "irc-~YS9i.md");
        assert_ne!(of(&Identity::person("irc", "~YS9i").unwrap()), of(&slashed));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_name_is_one_path_part_and_leads_back(
            channel in "matrix|nextcloud-talk",
            value in "[ -~é]{1,20}",
        ) {
            if let Ok(id) = Identity::person(&channel, &value) {
                prop_assert!(!of(&id).contains(['/', '\\']));
                prop_assert_eq!(identity(&of(&id), Kind::Person), Some(id));
            }
        }
    }
}
