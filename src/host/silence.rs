//! The replies that the host drops, because by them a model says that it has nothing to say.

const TOKENS: [&str; 2] = ["NO_REPLY", "HEARTBEAT_OK"];

/// The token may have any case, punctuation around it or `<think>…</think>` before it, and may
/// stand in `{"action": …}`.
pub fn is_silent(reply: &str) -> bool {
    let reply = reply.trim();
    let after_tags = reply.rsplit_once('>').filter(|_| reply.starts_with('<'));
    let reply = after_tags.map_or(reply, |(_, rest)| rest);
    let mut words = reply
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .map(|word| word.trim_matches('_'))
        .filter(|word| !word.is_empty())
        .skip_while(|word| reply.starts_with('{') && *word == "action");
    let is_token = |word: &str| TOKENS.iter().any(|it| it.eq_ignore_ascii_case(word));
    words.next().is_some_and(is_token) && words.all(is_token)
}

#[cfg(test)]
mod tests {
    use super::is_silent;

    #[test]
    fn a_token_is_silence_in_each_form_that_the_host_takes() {
        for reply in [
            " NO_REPLY\n",
            "no_reply.",
            "**NO_REPLY** NO_REPLY",
            "\"NO_REPLY\"",
            r#"{"action": "NO_REPLY"}"#,
            "<think>Nothing to add.</think>\nNO_REPLY",
            "HEARTBEAT_OK",
        ] {
            assert!(is_silent(reply), "{reply}");
        }
        for reply in [
            "",
            "👍",
            "No reply",
            "Feed the cat. NO_REPLY",
            "action NO_REPLY",
        ] {
            assert!(!is_silent(reply), "{reply}");
        }
    }
}
