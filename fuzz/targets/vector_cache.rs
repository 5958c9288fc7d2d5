//! No header of the vector cache panics. A sound record is written as it was read, and one wrong
//! bit makes it unsound.
#![no_main]

use clawbrief::cache_format::{HEADER_BYTES, Header, RECORD_BYTES, Record};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Few inputs would have the right length and beginning by themselves.
    let mut whole = [b"clawbrief vectors ", bytes].concat();
    whole.resize(HEADER_BYTES - 1, b' ');
    whole.push(b'\n');
    for header in [bytes, &whole].into_iter().flat_map(Header::decode) {
        Header::decode(&header.encode()).ok();
    }

    let mut padded = bytes.to_vec();
    padded.resize(RECORD_BYTES, 0);
    let (checked, checksum) = padded.split_at_mut(RECORD_BYTES - 4);
    checksum.copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
    let mut record = Record(padded.try_into().unwrap());
    let key = record.key().expect("its checksum is right");
    let vector = record.vector_of(key).expect("it is that key's");
    assert_eq!(Record::new(key, &vector).0, record.0);
    record.0[bytes.len() % RECORD_BYTES] ^= 1;
    assert!(record.key().is_none());
});
