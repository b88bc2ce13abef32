//! The files that a container's volumes put in its file system.

use super::env::{Env, secret_named};
use super::lookup::{Kind, LookupError};
use super::unknowns::Unknowns;
use super::view::{Container, Mount, Selector, Volume};
use crate::cause::Cause;
use crate::{limits, text};

/// What an init container is taken to write into a volume that it shares.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InitWrites {
    Anything,
    ItsConfigMap,
}

pub(crate) enum File {
    /// No volume supplies it. The image still might.
    Absent,
    Text {
        text: String,
        place: String,
    },
    Hidden(Cause),
}

/// What follows `directory` in `path`, if `path` is that directory or lies in it.
pub(crate) fn within<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The innermost mount that holds `path`, and the path within it.
fn covering<'a, 'p>(env: &Env<'a>, path: &'p str) -> Option<(&'a Mount<'a>, &'p str)> {
    let mounts = env.container.volume_mounts.iter().filter(|mount| !mount.mount_path.is_empty());
    let covering = mounts.filter_map(|mount| Some((mount, within(path, &mount.mount_path)?)));
    covering.min_by_key(|(_, rest)| rest.len())
}

/// Whether `path` lies in a mounted ConfigMap or Secret.
pub(crate) fn is_configured(env: &Env, path: &str) -> bool {
    let volume = covering(env, path).and_then(|(mount, _)| volume(env, mount));
    volume.is_some_and(holds_configuration)
}

pub(crate) fn holds_configuration(volume: &Volume) -> bool {
    volume.config_map.is_some() || volume.secret.is_some()
}

pub(crate) fn read(env: &Env, path: &str, init: InitWrites) -> File {
    let Some((mount, rest)) = covering(env, path) else { return File::Absent };
    if !env.unknowns.afford(env.container.volume_mounts.len()) {
        return File::Hidden(Unknowns::spent());
    }
    let sources = match sources(env, mount, init) {
        Ok(sources) => sources,
        Err(cause) => return File::Hidden(cause),
    };
    let inner = format!("{}/{rest}", &*mount.sub_path);
    let mut files =
        sources.iter().rev().map(|source| read_source(env, source, inner.trim_matches('/')));
    files.find(|file| !matches!(file, File::Absent)).unwrap_or(File::Absent)
}

/// The ConfigMaps and Secrets behind a mount, or why its content cannot be known.
pub(crate) fn sources<'a>(
    env: &Env<'a>,
    mount: &Mount,
    init: InitWrites,
) -> Result<&'a [Volume<'a>], Cause> {
    if !env.unknowns.afford(env.pod.spec.volumes.len()) {
        return Err(Unknowns::spent());
    }
    let Some(volume) = volume(env, mount) else { return Ok(&[]) };
    let unreadable =
        || Cause::unreadable_file(&format!("the volume {}", text::quoted(&volume.name)));
    match volume {
        _ if !mount.sub_path_expr.is_empty() => Err(unreadable()),
        Volume { projected: Some(projection), .. }
            if projection.sources.len() <= limits::PLACES_SEARCHED =>
        {
            Ok(&projection.sources)
        }
        _ if holds_configuration(volume) => Ok(std::slice::from_ref(volume)),
        Volume { empty_dir: Some(_), .. } => copied_by_init_container(env, mount, init),
        _ => Err(unreadable()),
    }
}

fn volume<'a>(env: &Env<'a>, mount: &Mount) -> Option<&'a Volume<'a>> {
    env.pod.spec.volumes.iter().find(|volume| volume.name == mount.name)
}

fn copied_by_init_container<'a>(
    env: &Env<'a>,
    mount: &Mount,
    init: InitWrites,
) -> Result<&'a [Volume<'a>], Cause> {
    let init_containers = &env.pod.spec.init_containers;
    let mounts = init_containers.iter().map(|container| container.volume_mounts.len());
    if !env.unknowns.afford(mounts.fold(init_containers.len(), usize::saturating_add)) {
        return Err(Unknowns::spent());
    }
    let overlaps = |other: &Mount| {
        other.name == mount.name
            && (other.sub_path.is_empty()
                || mount.sub_path.is_empty()
                || other.sub_path == mount.sub_path)
    };
    let mut writers =
        init_containers.iter().filter(|container| container.volume_mounts.iter().any(overlaps));
    let Some(first) = writers.clone().next() else { return Ok(&[]) };
    if init == InitWrites::Anything {
        let origin = format!("files that init container {} writes", text::quoted(&first.name));
        return Err(Cause::unreadable_file(&origin));
    }
    let config_map = |container: &'a Container| {
        let mut volumes = container
            .volume_mounts
            .iter()
            .take(limits::PLACES_SEARCHED)
            .take_while(|_| env.unknowns.afford(env.pod.spec.volumes.len()))
            .filter_map(|mount| volume(env, mount));
        volumes.find(|volume| volume.config_map.is_some())
    };
    match writers.by_ref().take(limits::PLACES_SEARCHED).find_map(config_map) {
        Some(volume) => Ok(std::slice::from_ref(volume)),
        None if env.unknowns.afford(0) => Ok(&[]),
        None => Err(Unknowns::spent()),
    }
}

/// The key that a volume shows as `path`, if any could.
pub(crate) fn key_at<'a>(selector: &'a Selector, path: &'a str) -> Option<&'a str> {
    if selector.items.is_empty() {
        return Some(path).filter(|path| !path.contains('/'));
    }
    selector
        .items
        .iter()
        .find(|item| item.path.trim_start_matches("./") == path)
        .map(|item| &*item.key)
}

fn read_source(env: &Env, source: &Volume, path: &str) -> File {
    let selectors = source.secret.iter().chain(&source.config_map);
    if !env.unknowns.afford(selectors.map(|selector| selector.items.len()).sum()) {
        return File::Hidden(Unknowns::spent());
    }
    if let Some(secret) = source.secret.as_ref().filter(|secret| key_at(secret, path).is_some()) {
        let origin = format!("{}, which is mounted", secret_named(secret));
        return File::Hidden(Cause::unreadable_file(&origin));
    }
    let Some((selector, key)) =
        source.config_map.as_ref().and_then(|selector| Some((selector, key_at(selector, path)?)))
    else {
        return File::Absent;
    };
    let place = format!("{} in ConfigMap {}", text::name(key), text::quoted(&selector.name));
    match env.cluster.config_keys(&selector.name, Some(key)) {
        Ok(keys) => match keys.text(key) {
            Some(text) if env.unknowns.afford_file(text.len()) => {
                File::Text { text: text.to_owned(), place }
            }
            Some(_) => {
                let origin =
                    format!("mounted files past the limit of {} bytes", limits::FILE_BYTES);
                File::Hidden(Cause::new(&origin, "Use fewer or shorter files."))
            }
            None if keys.is_binary(key) => {
                let origin = format!("{place}, which is under binaryData");
                File::Hidden(Cause::new(&origin, "Move it under data."))
            }
            None => File::Absent,
        },
        Err(LookupError::NotFound) if selector.optional == Some(true) => File::Absent,
        Err(error) => File::Hidden(Kind::CONFIG_MAP.cause(&selector.name, error)),
    }
}
