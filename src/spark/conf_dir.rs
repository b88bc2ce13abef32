//! Spark's conf directory, where the pod mounts one.

use super::conf::Conf;
use super::conf_files::{
    KEY_BYTES, NAMED_KEYS, SPARK_DEFAULTS, SPARK_ENV, has_known_use, holds_settings, search_all,
};
use super::launch;
use super::process::IgnoredConf;
use crate::cause::Cause;
use crate::kubernetes::mounts::{self, within};
use crate::kubernetes::{Env, File, InitWrites, Lookups, Mount, Selector};
use crate::reading::{Notes, Source};
use crate::shell::{Variables, file_name};
use crate::{limits, text};

pub(crate) const RADANALYTICS_LABEL: &str = "radanalytics.io/podType";
const CONF_DIR_VARIABLE: &str = "SPARK_CONF_DIR";
/// Bitnami's image copies this into its conf directory.
const BITNAMI_OVERLAY: &str = "/bitnami/spark/conf";

pub(crate) struct ConfDir<'a> {
    env: &'a Env<'a>,
    /// Those that an image copies into the conf directory come before it.
    directories: Vec<String>,
    /// Why it could be any of the mounts.
    doubt: Option<Cause>,
    properties_file: Option<String>,
}

impl<'a> ConfDir<'a> {
    pub(crate) fn locate(variables: &Variables<'a>, properties_file: Option<String>) -> Self {
        let env = variables.env;
        let mut directories = Vec::new();
        let mut mount_paths =
            env.container.volume_mounts.iter().map(|mount| mount.mount_path.trim_end_matches('/'));
        if mount_paths.len() > 0 {
            let path = |name| {
                variables
                    .get(name)
                    .text()
                    .filter(|path| path.starts_with('/'))
                    .map(|path| path.trim_end_matches('/').to_owned())
            };
            // oshinko's overlay.
            directories.extend(path("UPDATE_SPARK_CONF_DIR"));
            if mount_paths.clone().any(|path| within(path, BITNAMI_OVERLAY).is_some()) {
                directories.push(BITNAMI_OVERLAY.to_owned());
            }
            let conf = path(CONF_DIR_VARIABLE)
                .or_else(|| Some(format!("{}/conf", path("SPARK_HOME")?)))
                .or_else(|| mount_paths.find_map(likely_conf_directory).map(str::to_owned));
            directories.push(conf.unwrap_or_else(|| "/opt/spark/conf".to_owned()));
        }
        let doubt = env.pod.spec.volumes.iter().any(mounts::holds_configuration).then(|| {
            let cause = env.unknowns.cause(variables.get(CONF_DIR_VARIABLE).text()?)?;
            let origin = format!("a conf directory named by {}", cause.origin());
            Some(Cause::new(&origin, "Give SPARK_CONF_DIR a plain value."))
        });
        Self { env, directories, doubt: doubt.flatten(), properties_file }
    }

    /// Only radanalytics' operator is known to copy a ConfigMap as it is.
    fn init_writes(&self) -> InitWrites {
        match self.env.pod.metadata.labels.get(RADANALYTICS_LABEL) {
            Some(_) => InitWrites::ItsConfigMap,
            None => InitWrites::Anything,
        }
    }

    fn read(&self, name: &str) -> File {
        let mut files = self.directories.iter().map(|directory| {
            mounts::read(self.env, &format!("{directory}/{name}"), self.init_writes())
        });
        let found = files.find(|file| !matches!(file, File::Absent));
        found.or(self.doubt.clone().map(File::Hidden)).unwrap_or(File::Absent)
    }

    pub(crate) fn apply_spark_env(&self, mut variables: Variables<'a>) -> Variables<'a> {
        match self.read(SPARK_ENV) {
            File::Absent => {}
            File::Text { text, place } => return launch::source_spark_env(variables, &text, place),
            File::Hidden(cause) => variables.cast_doubt(cause),
        }
        variables
    }

    /// The properties file that Spark loads, or why it cannot be read.
    pub(crate) fn properties(&self, notes: &mut Notes) -> Result<Conf, Cause> {
        self.properties_at(self.properties_file.as_deref(), notes)
    }

    /// `None` is spark-defaults.conf.
    pub(crate) fn properties_at(
        &self,
        path: Option<&str>,
        notes: &mut Notes,
    ) -> Result<Conf, Cause> {
        let file = match path {
            None => self.read(SPARK_DEFAULTS),
            Some(path) => match mounts::read(self.env, path, self.init_writes()) {
                File::Absent => File::Hidden(Cause::new(
                    "a --properties-file that no ConfigMap supplies",
                    "Mount that file from a ConfigMap, with lookups on.",
                )),
                file => file,
            },
        };
        match file {
            File::Absent => Ok(Conf::default()),
            File::Text { text, place } => {
                Conf::parse(&text, &place, &Source::Elsewhere(place.clone()), notes)
                    .ok_or_else(|| Cause::new(&place, "Correct that file."))
            }
            File::Hidden(cause) => Err(cause),
        }
    }

    pub(crate) fn ignored(&self, cluster: &Lookups) -> Vec<IgnoredConf> {
        let mut ignored: Vec<IgnoredConf> = Vec::new();
        let mounts = self.env.container.volume_mounts.iter();
        let inside = mounts.filter_map(|mount| {
            Some((
                mount,
                self.directories
                    .iter()
                    .find_map(|directory| within(&mount.mount_path, directory))?,
            ))
        });
        for (mount, name) in inside.take(limits::PLACES_SEARCHED) {
            for selector in mounts::sources(self.env, mount, self.init_writes())
                .unwrap_or_default()
                .iter()
                .filter_map(|source| source.config_map.as_ref())
            {
                if ignored.iter().all(|earlier| earlier.config_map != *selector.name) {
                    let keys = self.ignored_keys(mount, name, selector, cluster);
                    ignored.extend(
                        (!keys.is_empty())
                            .then(|| IgnoredConf { config_map: selector.name.to_string(), keys }),
                    );
                }
            }
        }
        ignored
    }

    /// `mounted_as` is empty where the mount is the whole directory.
    fn ignored_keys(
        &self,
        mount: &Mount,
        mounted_as: &str,
        selector: &Selector,
        cluster: &Lookups,
    ) -> Vec<String> {
        let properties_name = self.properties_file.as_deref().map(file_name);
        let is_unread = |name: &str| properties_name != Some(name) && !has_known_use(name);
        let afford = |bytes| self.env.unknowns.afford(bytes);
        if !afford(selector.items.len().saturating_mul(KEY_BYTES)) {
            return Vec::new();
        }
        let is_whole = mounted_as.is_empty() && selector.items.is_empty();
        let shown: Vec<&str> = if mounted_as.is_empty() {
            selector
                .items
                .iter()
                .filter(|item| is_unread(&item.path))
                .map(|item| &*item.key)
                .collect()
        } else {
            mounts::key_at(selector, &mount.sub_path)
                .filter(|_| is_unread(mounted_as))
                .into_iter()
                .collect()
        };
        if !is_whole && shown.is_empty() {
            return Vec::new();
        }
        let Ok(data) = cluster.config_keys(&selector.name, None) else { return Vec::new() };
        let mut keys = Vec::new();
        if is_whole {
            let search = data.stray_settings.get_or_init(|| search_all(&data));
            afford(search.bytes);
            keys.extend(search.keys.iter().map(String::as_str).filter(|key| is_unread(key)));
        } else {
            let has_settings =
                |key: &&str| data.text(key).is_some_and(|text| holds_settings(key, text, &afford));
            keys.extend(shown.into_iter().filter(has_settings).take(NAMED_KEYS));
        }
        keys.into_iter().take(NAMED_KEYS).map(text::quoted).collect()
    }
}

/// `SPARK_HOME` is usually set in the image, so a mount such as `/usr/local/spark/conf` is the only
/// sign of it.
fn likely_conf_directory(mount_path: &str) -> Option<&str> {
    let parent = mount_path.rsplit_once('/').map(|(parent, _)| parent);
    [Some(mount_path), parent].into_iter().flatten().find(|path| {
        let home = path.strip_suffix("/conf").and_then(|home| home.rsplit('/').next());
        *path != BITNAMI_OVERLAY && home.is_some_and(|home| home.starts_with("spark"))
    })
}
