//! The tmpfs volumes that Spark spills to.

use std::collections::HashMap;

use super::conf::Conf;
use super::role::Role;
use crate::kubernetes::{Container, Mount, PodSpec, Volume};
use crate::reading::Notes;
use crate::text;
use crate::units::{Mebibytes, Quantity};

pub(crate) const LOCAL_DIR_PREFIX: &str = "spark-local-dir-";
pub(crate) const LOCAL_DIRS_ON_TMPFS: &str = "spark.kubernetes.local.dirs.tmpfs";

/// tmpfs volumes that Spark can fill. Their pages count against the container's memory limit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scratch {
    pub sized: Mebibytes,
    /// The volumes with no size limit.
    pub unlimited: Vec<String>,
}

impl Scratch {
    /// Adds a writable tmpfs volume, unless it is there for secrets, sockets or shared memory.
    pub(crate) fn add(&mut self, volume: &str, mount_path: &str, size_limit: Option<Quantity>) {
        let is_for_the_system = ["/dev/", "/etc/", "/run/", "/var/run/"]
            .iter()
            .any(|root| mount_path.starts_with(root));
        if (is_for_the_system || mount_path.contains("secret"))
            && !volume.starts_with(LOCAL_DIR_PREFIX)
        {
            return;
        }
        match size_limit.filter(|limit| *limit > Quantity::ZERO) {
            Some(limit) => self.sized = self.sized.plus(limit.ceil_mebibytes()),
            None => self.unlimited.push(text::quoted(volume)),
        }
    }
}

pub(crate) fn mounted(spec: &PodSpec, container: &Container) -> Scratch {
    among(&spec.volumes, container.volume_mounts.iter())
}

pub(crate) fn among<'m>(
    volumes: &[Volume],
    mounts: impl DoubleEndedIterator<Item = &'m Mount<'m>>,
) -> Scratch {
    let is_tmpfs =
        |volume: &&Volume| volume.empty_dir.as_ref().is_some_and(|dir| dir.medium == "Memory");
    let mut scratch = Scratch::default();
    let mut tmpfs = volumes.iter().filter(is_tmpfs).peekable();
    if tmpfs.peek().is_none() {
        return scratch;
    }
    let mounts = mounts.filter(|mount| mount.read_only != Some(true));
    // Reversed, so that a volume's first mount is the one that stays.
    let writable: HashMap<&str, _> = mounts.rev().map(|mount| (&*mount.name, mount)).collect();
    for volume in tmpfs {
        if let Some(mount) = writable.get(&*volume.name) {
            let size_limit =
                volume.empty_dir.as_ref().and_then(|dir| Quantity::parse(&dir.size_limit).ok());
            scratch.add(&volume.name, &mount.mount_path, size_limit);
        }
    }
    scratch
}

pub(crate) fn add_tmpfs_volumes(role: &str, conf: &Conf, scratch: &mut Scratch, notes: &mut Notes) {
    let prefix = format!("spark.kubernetes.{role}.volumes.emptyDir.");
    for volume in conf.names_between(&prefix, ".options.medium", notes).unwrap_or_default() {
        let option = |key: &str| conf.text(&format!("{prefix}{volume}.{key}"));
        if option("options.medium") == Some("Memory") && option("mount.readOnly") != Some("true") {
            let size_limit =
                option("options.sizeLimit").and_then(|text| Quantity::parse(text).ok());
            scratch.add(volume, option("mount.path").unwrap_or_default(), size_limit);
        }
    }
}

/// Whether Spark adds a tmpfs volume of its own, as it does where the container has no local
/// directory. That volume never has a size limit.
pub(crate) fn adds_own_tmpfs(role: Role, conf: &Conf, template: Option<&Container>) -> bool {
    let is_on = conf.switch(LOCAL_DIRS_ON_TMPFS) == Some(true);
    let is_in_conf = || {
        let prefix = format!("spark.kubernetes.{}.volumes.", role.name());
        let mut volumes = conf.under(&prefix).filter_map(|(key, _)| key.split_once('.'));
        volumes.any(|(_, name)| name.starts_with(LOCAL_DIR_PREFIX))
    };
    let mut mounts = template.into_iter().flat_map(|container| container.volume_mounts.iter());
    is_on && !is_in_conf() && !mounts.any(|mount| mount.name.starts_with(LOCAL_DIR_PREFIX))
}
