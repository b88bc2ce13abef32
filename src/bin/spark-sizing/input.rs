//! Finds the objects in the files and directories that the user names.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};
use spark_sizing_policy::{conf_keys, conf_namespace, printable};
use walkdir::WalkDir;

use crate::item::{Item, is_misspelled};
use crate::yaml::Repeats;
use crate::{decode, documents};

const LONGEST_LINE_BYTES: usize = 1024;

#[derive(Debug, Serialize)]
pub struct Problem {
    file: String,
    cause: String,
}

impl Problem {
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: shown(file), cause: shown(cause) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.file, self.cause)
    }
}

/// Safe to print to a terminal.
pub fn shown(text: impl fmt::Display) -> String {
    printable(&text.to_string(), LONGEST_LINE_BYTES)
}

#[derive(Default)]
pub struct Input {
    pub items: Vec<Item>,
    pub problems: Vec<Problem>,
    assumed_namespace: String,
    is_written_back: bool,
}

/// A directory also holds charts, values and other programs' confs, which are no mistake.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    ByName,
    InDirectory,
}

#[derive(Clone, Copy)]
enum Format {
    Manifests,
    Conf,
}

fn format_by_name(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "yaml" | "yml" | "json" | "jsonl" | "ndjson" => Some(Format::Manifests),
        "conf" | "properties" => Some(Format::Conf),
        _ => None,
    }
}

impl Input {
    pub fn read(paths: &[PathBuf], assumed_namespace: &str, is_written_back: bool) -> Self {
        let assumed_namespace = assumed_namespace.to_owned();
        let mut input = Self { assumed_namespace, is_written_back, ..Self::default() };
        for path in paths {
            if path.is_dir() && path != "-" {
                input.read_directory(path);
            } else {
                input.read_file(path, Found::ByName);
            }
        }
        input
    }

    fn read_directory(&mut self, directory: &Path) {
        let walk = WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter();
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut is_empty = true;
        for entry in walk.filter_entry(is_visible) {
            match entry {
                Ok(entry)
                    if entry.file_type().is_file() && format_by_name(entry.path()).is_some() =>
                {
                    is_empty = false;
                    self.read_file(entry.path(), Found::InDirectory);
                }
                Ok(_) => {}
                Err(error) => self.problems.push(Problem::new(directory.display(), error)),
            }
        }
        if is_empty {
            self.problems
                .push(Problem::new(directory.display(), "holds no YAML, JSON or conf file"));
        }
    }

    fn read_file(&mut self, path: &Path, found: Found) {
        let file = if path == "-" { "standard input".to_owned() } else { shown(path.display()) };
        let documents = decode::read(path).and_then(|decoded| {
            let text = &decoded.text;
            let format = match format_by_name(path) {
                _ if found == Found::ByName && documents::starts_as_json(text) => Format::Manifests,
                Some(format) => format,
                None if conf_keys(text).next().is_some_and(is_spark_setting) => Format::Conf,
                None => Format::Manifests,
            };
            match format {
                Format::Manifests => {
                    let text = if self.is_written_back { decoded.exact()? } else { text };
                    documents::read(text, Repeats::LastWins)
                }
                Format::Conf => self.add_conf(&file, text, found).map(|()| Vec::new()),
            }
        });
        match documents {
            Ok(documents) => {
                for (index, document) in documents.into_iter().enumerate() {
                    self.add(&file, &format!("document {}", index + 1), document, found);
                }
            }
            Err(cause) => self.problems.push(Problem::new(file, cause)),
        }
    }

    fn add_conf(&mut self, file: &str, conf: &str, found: Found) -> Result<(), String> {
        if !conf_keys(conf).any(is_spark_setting) {
            match found {
                Found::InDirectory => return Ok(()),
                Found::ByName if conf_keys(conf).next().is_some() => {
                    return Err("no line sets a spark.* key; write one setting a line, such as spark.executor.memory=4g".to_owned());
                }
                Found::ByName => {}
            }
        }
        let metadata = json!({"name": "spark-drv-0-conf-map", "namespace": conf_namespace(conf)});
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"spark.properties": conf}});
        self.items.push(Item { is_conf: true, ..self.item(file, object) });
        Ok(())
    }

    fn add(&mut self, file: &str, place: &str, mut document: Value, found: Found) {
        let mut problem =
            |cause: &str| self.problems.push(Problem::new(file, format!("{place}: {cause}")));
        let kind = document["kind"].as_str().unwrap_or_default().to_owned();
        match &mut document {
            Value::Null => {}
            Value::Array(items) => self.add_all(file, place, std::mem::take(items), found),
            Value::Object(header) if is_helm_header(header) => {}
            Value::Object(list) if list.get("items").is_some_and(|items| is_list(&kind, items)) => {
                let mut items =
                    list["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
                // The API server's own lists, such as a PodList, leave the kind off their items.
                for item in
                    items.iter_mut().filter_map(Value::as_object_mut).filter(|_| kind != "List")
                {
                    item.entry("apiVersion")
                        .or_insert_with(|| list.get("apiVersion").cloned().unwrap_or_default());
                    item.entry("kind").or_insert_with(|| kind.trim_end_matches("List").into());
                }
                self.add_all(file, place, items, found);
            }
            Value::Object(review) if kind == "AdmissionReview" => match review
                .get_mut("request")
                .filter(|request| is_request(request))
            {
                Some(request) => self.add_request(file, request.take()),
                None => problem("this AdmissionReview has no request with a kind and an operation"),
            },
            request if is_request(request) => self.add_request(file, document),
            other if found == Found::InDirectory && (kind.is_empty() || is_chart_values(other)) => {
            }
            _ if kind.is_empty() => problem("not a Kubernetes object, as it has no kind"),
            object if !object["apiVersion"].is_string() => {
                problem(&format!("this {kind} has no apiVersion"))
            }
            object if is_misspelled(object) => problem(&format!(
                "Kubernetes has no kind \"{kind}\" in {}; check the spelling of both",
                object["apiVersion"]
            )),
            _ => self.items.push(self.item(file, document)),
        }
    }

    fn add_all(&mut self, file: &str, place: &str, items: Vec<Value>, found: Found) {
        for (index, item) in items.into_iter().enumerate() {
            self.add(file, &format!("{place}, item {}", index + 1), item, found);
        }
    }

    fn add_request(&mut self, file: &str, mut request: Value) {
        let object = request["object"].take();
        if object.is_object() {
            self.items.push(Item { request: Some(request), ..self.item(file, object) });
        }
    }

    fn item(&self, file: &str, object: Value) -> Item {
        let (file, assumed_namespace) = (file.to_owned(), self.assumed_namespace.clone());
        Item { file, object, request: None, is_conf: false, assumed_namespace }
    }
}

/// To kubectl, whatever has `items` is a list.
fn is_list(kind: &str, items: &Value) -> bool {
    match items.as_array() {
        Some(items) if !kind.ends_with("List") => {
            !kind.is_empty() && items.first().is_some_and(|item| item["kind"].is_string())
        }
        Some(_) => true,
        None => kind.ends_with("List") && items.is_null(),
    }
}

/// `helm template oci://...` prints this above the manifests.
fn is_helm_header(document: &Map<String, Value>) -> bool {
    !document.is_empty() && document.keys().all(|key| key == "Pulled" || key == "Digest")
}

/// Many charts have a value named `kind`.
fn is_chart_values(document: &Value) -> bool {
    document["apiVersion"].is_null() && document["metadata"].is_null()
}

fn is_request(document: &Value) -> bool {
    document["kind"]["kind"].is_string() && document["operation"].is_string()
}

fn is_spark_setting(key: String) -> bool {
    key.starts_with("spark.")
}
