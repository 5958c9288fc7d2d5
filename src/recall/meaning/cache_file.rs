//! The vector cache's file while it is open: which record holds each key, and the changes in place.
//!
//! Whoever changes the file, or learns where its records are, holds the folder's lock. Nothing is
//! flushed: a record that a crash tears fails its checksum, and is made again.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use foldhash::HashMap;

use super::cache_format::{Header, RECORD_BYTES, Record, offset, records_in};
use super::embedded_text::Key;
use super::vector::Vector;

pub struct CacheFile {
    reader: BufReader<File>,
    /// The slot that `reader` is at, if that is known.
    next_slot: Option<u32>,
    header: Header,
    slots: HashMap<Key, u32>,
    /// With those that are damaged.
    records: u32,
    damaged: usize,
}

impl CacheFile {
    /// It knows the records that `earlier` did, until it has caught up.
    pub fn new(file: File, header: Header, earlier: Option<Self>) -> Self {
        let known = earlier.map(|known| (known.slots, known.records, known.damaged));
        let (slots, records, damaged) = known.unwrap_or_default();
        Self {
            reader: BufReader::new(file),
            next_slot: None,
            header,
            slots,
            records,
            damaged,
        }
    }

    /// Whether a file with this header and size is this one, to which records may have been added.
    pub fn is_start_of(&self, header: &Header, size: u64) -> bool {
        self.header == *header && self.records <= records_in(size)
    }

    pub fn is(&self, header: &Header, size: u64) -> bool {
        self.header == *header && self.records == records_in(size)
    }

    /// Learns the keys of the records that were added.
    pub fn catch_up(&mut self, size: u64) -> io::Result<()> {
        for slot in self.records..records_in(size) {
            match self.read(slot)?.key() {
                Some(key) => drop(self.slots.insert(key, slot)),
                None => self.damaged += 1,
            }
            self.records = slot + 1;
        }
        Ok(())
    }

    pub fn has(&self, key: &Key) -> bool {
        self.slots.contains_key(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.slots.keys()
    }

    pub fn damaged(&self) -> usize {
        self.damaged
    }

    /// It needs no lock: a record that has moved meanwhile does not bear the key.
    pub fn get(&mut self, key: Key) -> Option<Vector> {
        let record = self.read(*self.slots.get(&key)?).ok();
        let vector = record.and_then(|record| record.vector_of(key));
        if vector.is_none() {
            self.slots.remove(&key);
        }
        vector
    }

    /// Writes after the last whole record, and so over any torn one.
    pub fn append(&mut self, writer: &mut File, key: Key, vector: &Vector) -> io::Result<()> {
        if !self.has(&key) {
            self.next_slot = None;
            write_at(writer, offset(self.records), &Record::new(key, vector).0)?;
            self.slots.insert(key, self.records);
            self.records += 1;
        }
        Ok(())
    }

    /// Removes the unwanted records, the damaged ones and repeats, and returns how many went. The
    /// last records fill their places, and the file is cut short.
    pub fn remove(
        &mut self,
        writer: &mut File,
        is_unwanted: impl Fn(&Key) -> bool,
    ) -> io::Result<usize> {
        self.slots.retain(|key, _| !is_unwanted(key));
        let kept = self.slots.len() as u32;
        if writer.metadata()?.len() == offset(kept) {
            return Ok(0);
        }
        self.header = Header::new(&self.header.model);
        write_at(writer, 0, &self.header.encode())?;

        let mut keys = vec![None; self.records as usize];
        for (key, slot) in &self.slots {
            keys[*slot as usize] = Some(*key);
        }
        let holes = (0..kept).filter(|slot| keys[*slot as usize].is_none());
        let last = (kept..self.records).filter_map(|slot| Some((keys[slot as usize]?, slot)));
        for (hole, (key, slot)) in holes.zip(last) {
            write_at(writer, offset(hole), &self.read(slot)?.0)?;
            self.slots.insert(key, hole);
        }
        writer.set_len(offset(kept))?;
        let removed = self.records - kept;
        self.next_slot = None;
        self.records = kept;
        self.damaged = 0;
        Ok(removed as usize)
    }

    /// A note's records mostly follow each other, so most reads come from the buffer.
    fn read(&mut self, slot: u32) -> io::Result<Record> {
        if self.next_slot.take() != Some(slot) {
            self.reader.seek(SeekFrom::Start(offset(slot)))?;
        }
        let mut record = Record([0; RECORD_BYTES]);
        self.reader.read_exact(&mut record.0)?;
        self.next_slot = Some(slot + 1);
        Ok(record)
    }
}

fn write_at(file: &mut File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}
