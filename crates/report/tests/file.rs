//! Writing files whole or not at all.

use std::{fs, io};

use report::write_atomically;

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
    assert_eq!(fs::read_to_string(folder.path().join("old")).unwrap(), "before");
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

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_new_file_has_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, atomic] = ["plain", "atomic"].map(|name| folder.path().join(name));
        fs::write(&plain, "").unwrap();
        write_atomically(&atomic, |_| Ok(())).unwrap();
        assert_eq!(fs::metadata(atomic).unwrap().permissions(), fs::metadata(plain).unwrap().permissions());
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
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o660);
    }

    #[test]
    fn a_pipe_is_written_to_and_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            move || fs::read_to_string(pipe).unwrap()
        });
        write_atomically(&pipe, |file| file.write_all(b"through")).unwrap();
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), "through");
    }
}
