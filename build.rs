fn main() {
    napi_build::setup();
    // napi-derive writes the binding's types here, and scripts/build.js turns them into index.d.ts.
    println!(
        "cargo::rustc-env=NAPI_TYPE_DEF_TMP_FOLDER={}",
        std::env::var("OUT_DIR").expect("cargo sets OUT_DIR")
    );
}
