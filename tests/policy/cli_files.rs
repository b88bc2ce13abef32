//! `--in-place` changes a file's bytes, and nothing else about it. e2e-tests tries other users.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;
use std::thread;

use crate::cli_in_place::WORKERS;
use crate::support::*;

const FIXED: &str = "12672Mi";

#[test]
fn the_file_is_replaced_whole_and_keeps_its_link_and_its_mode() {
    let folder = Folder::of(&[("real/w.yaml", WORKERS)]);
    let (real, link) = (folder.path("real/w.yaml"), folder.path("link.yaml"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    let open_before = fs::File::open(&real).unwrap();

    assert_eq!(folder.run("check --fix --in-place link.yaml").status, 0);
    assert!(link.is_symlink() && folder.read("real/w.yaml").contains(FIXED));
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(std::io::read_to_string(open_before).unwrap(), WORKERS);
    assert_eq!(fs::read_dir(folder.path("real")).unwrap().count(), 1);
}

#[test]
fn hard_links_stay_one_file() {
    let folder = Folder::of(&[("a.yaml", WORKERS)]);
    fs::hard_link(folder.path("a.yaml"), folder.path("b.yaml")).unwrap();

    assert_eq!(folder.run("check --fix --in-place .").status, 0);
    assert!(folder.read("b.yaml").contains(FIXED));
    assert_eq!(folder.path("a.yaml").metadata().unwrap().nlink(), 2);
}

#[test]
fn an_edit_that_is_saved_meanwhile_is_not_lost() {
    let folder = Folder::of(&[("w.yaml", WORKERS)]);
    assert!(Command::new("mkfifo").arg(folder.path("slow")).status().unwrap().success());
    let edited = format!("{WORKERS}# saved\n");

    let run = thread::scope(|scope| {
        let command = scope.spawn(|| folder.run("check --fix --in-place w.yaml slow"));
        // This returns once the command has read the first file, and opens the second.
        let slow = fs::File::create(folder.path("slow")).unwrap();
        fs::write(folder.path("w.yaml"), &edited).unwrap();
        drop(slow);
        command.join().unwrap()
    });
    assert!(
        run.status == 2 && run.stderr.contains("changed while the command ran"),
        "{}",
        run.stderr
    );
    assert_eq!(folder.read("w.yaml"), edited);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[rstest]
fn a_run_that_is_killed_as_it_writes_leaves_the_file_and_no_other(#[values(1, 2)] names: usize) {
    let text = format!("{}\n{WORKERS}", "#".repeat(1023 - WORKERS.len()));
    let folder = Folder::of(&[("w.yaml", &text)]);
    (names == 2).then(|| fs::hard_link(folder.path("w.yaml"), folder.path("link")).unwrap());

    let mut shell = Command::new("bash");
    shell.args(["-c", r#"ulimit -c 0 -f 1; exec "$0" check --fix --in-place w.yaml"#]);
    assert!(
        !shell.arg(&*COMMAND_PATH).current_dir(folder.path("")).output().unwrap().status.success()
    );
    assert_eq!(folder.read("w.yaml"), text);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), names);
}
