//! The container tells its faults apart, and its file is replaced whole.

use std::fs;

use parsimon_evolve::checkpoint::{Checkpoint, Error, Format};

const FORMAT: Format = Format { kind: "test", version: 2 };
type Body = (u32, String);

fn stored() -> Vec<u8> {
    FORMAT.encode(&(300u32, "ab"))
}

#[test]
fn the_layout_is_as_documented() {
    let bytes = stored();
    assert_eq!(bytes[..37], *b"PARSIMONtest        \x02\0\0\0\x05\0\0\0\0\0\0\0\xac\x02\x02ab");
    assert_eq!(bytes[37..], crc32fast::hash(&bytes[..37]).to_le_bytes());
    assert_eq!(FORMAT.decode::<Body>(&bytes).unwrap(), (300, "ab".into()));
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let bytes = stored();
    for length in 0..bytes.len() {
        assert!(matches!(FORMAT.decode::<Body>(&bytes[..length]), Err(Error::Truncated)));
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        match FORMAT.decode::<Body>(&flipped) {
            Err(Error::Foreign) => assert!(bit < 64),
            result => assert!(matches!(result, Err(Error::Corrupt | Error::Truncated))),
        }
    }
    assert!(matches!(FORMAT.decode::<u32>(&bytes), Err(Error::Corrupt)));
}

#[test]
fn other_kinds_and_versions_are_named() {
    let fault = |kind, version| Format { kind, version }.decode::<Body>(&stored()).unwrap_err().to_string();
    assert_eq!(fault("gp", 2), "it holds a test run, not a gp run");
    assert!(fault("test", 1).contains("newer") && fault("test", 3).contains("older"));
}

#[test]
fn a_save_replaces_the_file_and_clears_only_its_own_drafts() {
    let folder = tempfile::tempdir().unwrap();
    let mut checkpoint = Checkpoint::new(folder.path().join("run"));
    assert!(checkpoint.load().unwrap().is_none() && checkpoint.is_due());
    for name in ["run", ".run.parsimon-draft123456", ".run.backup"] {
        fs::write(folder.path().join(name), "x,y").unwrap();
    }
    assert!(matches!(checkpoint.load(), Err(Error::Foreign)));
    assert!(matches!(Checkpoint::new(folder.path()).load(), Err(Error::Foreign)));

    checkpoint.save(stored).unwrap();
    assert!(std::panic::catch_unwind(|| Checkpoint::new(checkpoint.path()).save(|| panic!("mid-save"))).is_err());
    assert_eq!(checkpoint.load().unwrap(), Some(stored()));
    let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".run.backup", "run"]);
}

#[cfg(unix)]
#[test]
fn a_save_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("run"), folder.path().join("link"));
    fs::write(&file, "").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    Checkpoint::new(&link).save(stored).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == stored());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
