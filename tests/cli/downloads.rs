//! Mock archives and bots, for the tests of a class.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const GREEDY: &str = "run = 'tilejudge bot greedy'";
pub const RANDOM: &str = "run = 'tilejudge bot random'";

pub fn zip<Bytes: AsRef<[u8]>>(entries: &[(&str, Bytes)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each entry is a name, a type and the content. A link's content is its target.
pub fn tar_gz(entries: &[(&str, tar::EntryType, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    for &(name, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        // The library's own setter refuses the names that these tests are about.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o644);
        let data = if kind.is_file() { content } else { "" };
        if !kind.is_file() {
            header.set_link_name(content).unwrap();
        }
        header.set_size(data.len() as u64);
        header.set_cksum();
        builder.append(&header, data.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}
