fn main() {
    napi_build::setup();
    write_stop_words();
    // napi-derive writes the binding's types here, and scripts/build.js turns them into index.d.ts.
    println!(
        "cargo::rustc-env=NAPI_TYPE_DEF_TMP_FOLDER={}",
        std::env::var("OUT_DIR").expect("cargo sets OUT_DIR")
    );
}

/// The languages whose function words recall knows. Of the others, the crate's lists are full of
/// nouns.
const LANGUAGES: &str = "en ca cs da de es fi fr hu it nl no pl pt ro sv tr ar el he hi ja ru uk";

/// Writes a line for each language, in the form of `grammar.txt`. Linked in, the crate would bring
/// sixty languages, and a pointer for each word.
#[expect(clippy::disallowed_methods, reason = "a build has no event loop")]
fn write_stop_words() {
    let line = |code| format!("{code} {}\n", stop_words::get(code).join(" "));
    let lines: String = LANGUAGES.split(' ').map(line).collect();
    let folder = std::env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(format!("{folder}/stop_words.txt"), lines).expect("OUT_DIR is writable");
}
