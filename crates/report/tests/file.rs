//! Writing files whole or not at all.

use std::{fs, io};

use report::{check_writable, destination, is_standard_output, write_atomically};

#[test]
fn a_failed_write_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "before").unwrap();
    for name in ["old", "new"] {
        let outcome: io::Result<()> = write_atomically(folder.path().join(name), |file| {
            file.write_all(&[b'x'; 100_000])?;
            Err(io::Error::other("interrupted"))
        });
        assert_eq!(outcome.unwrap_err().to_string(), "interrupted");
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("old")).unwrap(),
        "before"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_folder_or_a_missing_parent_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    assert!(write_atomically(folder.path(), |_| Ok(())).is_err());
    let error = write_atomically(folder.path().join("absent/file"), |_| Ok(())).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::NotFound);
    assert!(!error.to_string().contains("partial"), "{error}");
}

#[test]
fn checking_changes_nothing_and_refuses_what_writing_would() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "before").unwrap();
    for name in ["old", "new"] {
        check_writable(folder.path().join(name)).unwrap();
    }
    for name in [".", "absent/file", "absent/", "old/file"] {
        assert!(check_writable(folder.path().join(name)).is_err(), "{name}");
        assert!(
            write_atomically(folder.path().join(name), |_| Ok(())).is_err(),
            "{name}"
        );
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("old")).unwrap(),
        "before"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn only_a_bare_dash_is_standard_output() {
    assert!(is_standard_output("-"));
    assert!(!is_standard_output("./-"));
    check_writable("-").unwrap();
    assert_eq!(
        destination("./-").unwrap(),
        fs::canonicalize(".").unwrap().join("-")
    );
}

#[cfg(unix)]
mod unix {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_new_file_has_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, atomic] = ["plain", "atomic"].map(|name| folder.path().join(name));
        fs::write(&plain, "").unwrap();
        write_atomically(&atomic, |_| Ok(())).unwrap();
        assert_eq!(
            fs::metadata(atomic).unwrap().permissions(),
            fs::metadata(plain).unwrap().permissions()
        );
    }

    #[test]
    fn replacing_keeps_the_mode_and_the_link() {
        let folder = tempfile::tempdir().unwrap();
        let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
        fs::write(&target, "before").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o660)).unwrap();
        symlink(&target, &link).unwrap();
        write_atomically(&link, |file| file.write_all(b"after")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "after");
        assert_eq!(
            fs::metadata(&target).unwrap().permissions().mode() & 0o777,
            0o660
        );
    }

    #[test]
    fn a_dangling_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, target, link] =
            ["plain", "target", "link"].map(|name| folder.path().join(name));
        symlink("target", folder.path().join("between")).unwrap();
        symlink("between", &link).unwrap();
        check_writable(&link).unwrap();
        assert!(!target.exists());
        assert_eq!(
            destination(&link).unwrap(),
            fs::canonicalize(folder.path()).unwrap().join("target")
        );

        write_atomically(&link, |file| file.write_all(b"through")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "through");
        fs::write(&plain, "").unwrap();
        assert_eq!(
            fs::metadata(target).unwrap().permissions(),
            fs::metadata(plain).unwrap().permissions()
        );
    }

    #[test]
    fn a_loop_of_links_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("link", &link).unwrap();
        assert!(destination(&link).is_err() && check_writable(&link).is_err());
    }

    fn log_in(folder: &tempfile::TempDir, name: &str) -> fs::File {
        fs::write(folder.path().join(name), "earlier\n").unwrap();
        fs::OpenOptions::new()
            .append(true)
            .open(folder.path().join(name))
            .unwrap()
    }

    #[test]
    fn the_file_behind_a_descriptor_is_added_to() {
        let folder = tempfile::tempdir().unwrap();
        let log = log_in(&folder, "log");
        let path = format!("/dev/fd/{}", log.as_raw_fd());
        check_writable(&path).unwrap();
        write_atomically(&path, |file| file.write_all(b"later\n")).unwrap();
        assert_eq!(
            fs::read_to_string(folder.path().join("log")).unwrap(),
            "earlier\nlater\n"
        );
    }

    /// It runs itself again, with its standard streams sent to files.
    #[test]
    fn the_files_behind_the_standard_streams_are_added_to() {
        if std::env::var_os("REPORT_TEST_REDIRECTED").is_some() {
            for path in ["-", "/dev/stdout", "/dev/fd/1", "/dev/stderr"] {
                assert_eq!(is_standard_output(path), path != "/dev/stderr");
                write_atomically(path, |file| write!(file, "<{path}>")).unwrap();
            }
            assert_eq!(
                destination("-").unwrap(),
                destination("/dev/stdout").unwrap()
            );
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let status = std::process::Command::new(std::env::current_exe().unwrap())
            .args([
                "--exact",
                "unix::the_files_behind_the_standard_streams_are_added_to",
            ])
            .env("REPORT_TEST_REDIRECTED", "1")
            .current_dir(&folder)
            .stdout(log_in(&folder, "out"))
            .stderr(log_in(&folder, "err"))
            .status();
        let out = fs::read_to_string(folder.path().join("out")).unwrap();
        assert!(status.unwrap().success(), "{out}");
        assert!(
            out.starts_with("earlier\n") && out.contains("<-></dev/stdout></dev/fd/1>"),
            "{out}"
        );
        assert_eq!(
            fs::read_to_string(folder.path().join("err")).unwrap(),
            "earlier\n</dev/stderr>"
        );
    }

    #[test]
    fn a_pipe_is_written_to_and_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(
            std::process::Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        // There is no reader yet, so opening it would wait.
        check_writable(&pipe).unwrap();
        assert!(!is_standard_output(&pipe));
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            move || fs::read_to_string(pipe).unwrap()
        });
        write_atomically(&pipe, |file| file.write_all(b"through")).unwrap();
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), "through");
    }
}
