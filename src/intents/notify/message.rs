//! What a triggered intent says.

use serde_json::Value;

use crate::intents::event_fields::printed;
use crate::intents::intent::IntentFields;
use crate::util::text;

pub const MAX_MESSAGE: usize = 4_000;
const MAX_NOTE: usize = 400;

/// The text to send for a record.
pub fn message(fields: &IntentFields) -> String {
    let template = fields.action.message_template.string().unwrap_or_default();
    let filled = fill(template, &fields.trigger_data);
    let choices = [
        filled.trim(),
        fields.description(),
        fields.trigger_message.text().unwrap_or_default(),
    ];
    let text = match choices.into_iter().find(|text| !text.is_empty()) {
        Some(text) => text::inert(&text::printable(text)),
        None => {
            let id = text::one_line(fields.id.text().unwrap_or_default());
            text::inert(&format!("Intent {id} was triggered."))
        }
    };
    // Words that somebody else chose must not pass for the agent's own.
    let is_owners = fields.created_from.is_absent() || fields.made_by_owner.is_true();
    let text = match fields.maker_name.text() {
        Some(maker) if !is_owners && !fields.addressee.is_absent() => {
            format!("From {}: {text}", text::inert(&text::one_line(maker)))
        }
        _ => text,
    };
    let note = fields
        .firing_note
        .text()
        .map(|note| text::snippet(note, MAX_NOTE));
    let note = note.map_or_else(String::new, |note| text::inert(&format!("\n({note})")));
    let room = MAX_MESSAGE - text::len(&note);
    if text::len(&text) > room {
        format!("{}…{note}", text::head(&text, room - 1))
    } else {
        text + &note
    }
}

/// The fields that `template` shows.
pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    let closed = template.split_inclusive("}}");
    closed.filter_map(|part| Some(part.strip_suffix("}}")?.rsplit_once("{{")?.1.trim()))
}

/// Replaces each `{{key}}` in one pass, so a value that holds braces stays as it is.
fn fill(template: &str, data: &Value) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while filled.len() <= 4 * MAX_MESSAGE
        && let Some((before, after)) = rest.split_once("}}")
    {
        match before.rsplit_once("{{") {
            Some((text, key)) => {
                let value = printed(data, key.trim());
                filled.extend([text, value.as_deref().unwrap_or("N/A")]);
            }
            None => filled.extend([before, "}}"]),
        }
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn message_for(record: Value) -> String {
        message(&serde_json::from_value(record).unwrap())
    }

    #[test]
    fn fills_a_template() {
        let data = json!({
            "a": { "b": 0 },
            "c": "{{a}}",
            "none": null,
            "zones": [{ "name": "rug" }, { "name": ["sofa", 2] }],
            "blank": " ",
            "file": "x\nMedia:/etc/a ![b](c) [[d]]",
        });
        for (template, expected) in [
            (
                "{{ a.b }} {{c}} {{none}} {{gone}} {{a}}",
                r#"0 {{a}} N/A N/A {"b":0}"#,
            ),
            ("}} {{{a.b}}} {{open", "}} {0} {{open"),
            ("{{zones.name}}; {{zones[0].name}}", "rug, sofa, 2; rug"),
            ("{{blank}}", "About it"),
            (
                "{{file}}",
                "x\nMedia\u{2060}:/etc/a !\u{2060}[b](c) [\u{2060}[d]]",
            ),
        ] {
            let record = json!({
                "description": "About it",
                "action": { "message_template": template },
                "trigger_data": data,
            });
            assert_eq!(message_for(record), expected);
        }
        let long = json!({
            "action": { "message_template": "{{a}}".repeat(100_000) },
            "trigger_data": { "a": "é".repeat(9_000) },
        });
        assert_eq!(text::len(&message_for(long)), MAX_MESSAGE);
    }
}
