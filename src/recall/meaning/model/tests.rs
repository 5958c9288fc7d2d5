use std::fs::{self, OpenOptions};
use std::io::{Seek, SeekFrom, Write};

use clawbrief_encoder::MAX_TOKENS;
use serde::Deserialize;

use super::*;

/// From Hugging Face's `tokenizers` for Python, and the published weights in 32-bit floats.
#[derive(Deserialize)]
struct Reference {
    text: String,
    tokens: Vec<u32>,
    /// The first numbers of the vector, at a length of 1.
    begins: Vec<f32>,
}

fn references() -> Vec<Reference> {
    let lines = include_str!("reference.jsonl").lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn model() -> Option<Model> {
    Some(Model::load(&folder_for_tests()?).unwrap())
}

/// A folder with a copy of the model, and that copy open for writing.
fn copy() -> Option<(tempfile::TempDir, File)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE_NAME);
    fs::copy(folder_for_tests()?.join(FILE_NAME), &path).unwrap();
    let file = OpenOptions::new().read(true).write(true).open(path);
    Some((folder, file.unwrap()))
}

fn flip_byte(mut file: &File, at: u64) {
    let mut byte = [0];
    disk::read_at(file, &mut byte, at).unwrap();
    file.seek(SeekFrom::Start(at)).unwrap();
    file.write_all(&[!byte[0]]).unwrap();
}

#[track_caller]
fn assert_refused<T>(result: disk::Result<T>, cause: &str) {
    let error = result.err().expect("it should fail");
    let message = error.to_string();
    assert!(error.is_invalid() && message.contains(cause), "{message}");
    assert!(error.path.ends_with(FILE_NAME));
}

#[test]
fn tokens_and_vectors_are_the_published_models() {
    let Some(model) = model() else { return };
    for reference in references() {
        let text = &reference.text;
        assert_eq!(model.encoder.tokens(text), reference.tokens, "{text}");
        let vectors = model.embed(&[text]).unwrap();
        for (ours, theirs) in vectors[0].floats().zip(reference.begins) {
            assert!((ours - theirs).abs() < 0.012, "{text}: {ours}, {theirs}");
        }
    }
}

#[test]
fn a_vector_does_not_depend_on_the_texts_beside_it() {
    let Some(model) = model() else { return };
    let mut texts: Vec<_> = references().into_iter().map(|each| each.text).collect();
    // A text of 49 tokens leaves one row for its last block, which takes another kernel.
    texts.extend([47, 48, 200, 200].map(|words| "soup ".repeat(words)));
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let alone = texts.iter().flat_map(|text| model.embed(&[text]).unwrap());
    assert!(model.embed(&texts).unwrap().into_iter().eq(alone));
    assert_eq!(model.embed(&[]).unwrap(), []);
}

#[test]
fn only_the_first_tokens_and_bytes_count() {
    let Some(model) = model() else { return };
    let tokens = |text: String| model.encoder.tokens(&text);
    let full = tokens("the ".repeat(MAX_TOKENS - 2));
    assert_eq!(full.len(), MAX_TOKENS);
    assert_eq!(tokens("the ".repeat(MAX_TOKENS - 2) + "boiler"), full);
    assert_eq!(tokens("語".repeat(1_000_000)).len(), MAX_TOKENS);
    assert_eq!(tokens(" ".repeat(8191) + "a").len(), 3);
    assert_eq!(tokens(" ".repeat(8192) + "a").len(), 2);
}

#[test]
fn the_models_own_marks_are_plain_text() {
    let Some(model) = model() else { return };
    let tokens = model.encoder.tokens("<s>old</s> <pad> <unk>");
    let inner = &tokens[1..tokens.len() - 1];
    assert!(inner.iter().all(|&token| token > 3), "{tokens:?}");
}

#[test]
fn a_missing_or_foreign_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Model::load(folder.path()).is_err_and(|error| error.is_missing()));
    for (content, cause) in [
        ("", "it is cut short"),
        ("clawbrief model\n", "it is cut short"),
        ("<html>Please sign in</html>", "it is not a model"),
        ("clawbrief model\n\x07\0\0\0", "it has format 7"),
        ("clawbrief model\n\x01\0\0\0abcd", "it is not the model"),
    ] {
        fs::write(folder.path().join(FILE_NAME), content).unwrap();
        assert_refused(Model::load(folder.path()), cause);
    }
}

#[test]
fn damage_anywhere_is_found() {
    let Some((folder, file)) = copy() else { return };
    let size = file.metadata().unwrap().len();
    for at in (0..40).step_by(4).chain([size / 8, size / 2, size - 1]) {
        flip_byte(&file, at);
        assert_refused(Model::check(folder.path()), "it ");
        flip_byte(&file, at);
    }
    Model::check(folder.path()).unwrap();
    flip_byte(&file, size / 8);
    assert_refused(Model::load(folder.path()), "it is damaged");
}

#[test]
fn damage_to_a_model_in_use_gives_an_error_and_no_vector() {
    let Some((folder, file)) = copy() else { return };
    let model = Model::load(folder.path()).unwrap();
    let size = file.metadata().unwrap().len();
    file.set_len(size / 10).unwrap();
    assert_refused(model.embed(&["boiler"]), "it is cut short");
    assert_refused(Model::load(folder.path()), &format!("should have {size}"));
    file.set_len(size).unwrap();
    assert_refused(model.embed(&["boiler"]), "it is damaged");
}
