//! Holds each room to the order in which lib.rs declares them.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

#[test]
fn no_room_uses_one_that_comes_after_it() {
    let declared = include_str!("lib.rs").lines();
    let rooms: Vec<_> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut uses = 0;
    for file in WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let first = file.strip_prefix(&source).unwrap().iter().next().unwrap_or_default();
        let room = first.to_str().unwrap().trim_end_matches(".rs");
        if !file.is_file() || ["lib", "rooms"].contains(&room) {
            continue;
        }
        let place = rooms.iter().position(|it| *it == room).expect(room);
        let text = fs::read_to_string(&file).unwrap();
        assert!(!text.contains("super::super"), "{} hides a path", file.display());
        for path in text.split("crate::").skip(1) {
            let path = match path.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap(),
                None => path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap(),
            };
            for used in path.split(',').map(str::trim).filter(|it| !it.is_empty()) {
                assert!(rooms[..=place].contains(&used), "{} uses {used}", file.display());
                uses += 1;
            }
        }
    }
    assert!(uses > 500, "only {uses} paths were found");
}
