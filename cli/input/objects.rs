//! Finds the objects in one file's documents.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::entry::Entry;
use super::item::{Item, is_misspelled};
use super::source::Source;
use super::spanned::{Document, Spanned};
use crate::problem::Problem;

/// A directory or a commit also holds charts, values and other programs' confs, which are no mistake.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    ByName,
    AmongOthers,
}

pub struct Collector<'c> {
    pub entries: &'c mut Vec<Entry>,
    pub problems: &'c mut Vec<Problem>,
    pub source: &'c Rc<Source>,
    pub assumed_namespace: &'c str,
    pub found: Found,
}

impl Collector<'_> {
    pub fn add_document(&mut self, place: &str, document: Document) {
        let file = &self.source.text;
        let head = document.head.open(file);
        match document.items.first() {
            None => self.add(place, head, document.head),
            Some(first) if head.is_array() || is_list(&head, &vec![first.open(file)].into()) => {
                self.add_all(place, &head, document.items);
            }
            Some(_) => {
                let whole = document.whole(file);
                let spanned = document.head.with(&whole);
                self.add(place, whole, spanned);
            }
        }
    }

    fn add(&mut self, place: &str, mut document: Value, spanned: Spanned) {
        let kind = document["kind"].as_str().unwrap_or_default().to_owned();
        let inner = |items: &Value| {
            let items = items.as_array().into_iter().flatten();
            items.map(|item| spanned.with(item)).collect()
        };
        let cause = match &document {
            Value::Null => return,
            Value::Array(_) => return self.add_all(place, &document, inner(&document)),
            Value::Object(header) if is_helm_header(header) => return,
            list if list.get("items").is_some_and(|items| is_list(list, items)) => {
                return self.add_all(place, list, inner(&list["items"]));
            }
            review if kind == "AdmissionReview" && is_request(&review["request"]) => {
                return self.add_request(document["request"].take(), spanned);
            }
            _ if kind == "AdmissionReview" => {
                "this AdmissionReview has no request with a kind and an operation".to_owned()
            }
            request if is_request(request) => return self.add_request(document, spanned),
            other
                if self.found == Found::AmongOthers
                    && (kind.is_empty() || is_chart_values(other)) =>
            {
                return;
            }
            _ if kind.is_empty() => "not a Kubernetes object, as it has no kind".to_owned(),
            object if !object["apiVersion"].is_string() => format!("this {kind} has no apiVersion"),
            object if is_misspelled(object) => format!(
                "Kubernetes has no kind \"{kind}\" in {}; check the spelling of both",
                object["apiVersion"]
            ),
            _ => return self.push(&Item::new(document, self.assumed_namespace), spanned),
        };
        self.problems.push(self.source.problem(format!("{place}: {cause}")));
    }

    fn add_all(&mut self, place: &str, list: &Value, items: Vec<Spanned>) {
        let kind = list["kind"].as_str().filter(|kind| *kind != "List");
        for (index, mut spanned) in items.into_iter().enumerate() {
            let mut item = spanned.open(&self.source.text);
            // The API server's own lists, such as a PodList, leave the kind off their items.
            if let Some((kind, fields)) = kind.zip(item.as_object_mut()) {
                fields.entry("apiVersion").or_insert_with(|| list["apiVersion"].clone());
                fields.entry("kind").or_insert_with(|| kind.trim_end_matches("List").into());
                spanned = spanned.with(&item);
            }
            self.add(&format!("{place}, item {}", index + 1), item, spanned);
        }
    }

    fn add_request(&mut self, mut request: Value, spanned: Spanned) {
        let object = request["object"].take();
        if object.is_object() {
            let spanned = spanned.with(&object);
            let item = Item::new(object, self.assumed_namespace);
            self.push(&Item { request: Some(request), ..item }, spanned);
        }
    }

    pub fn add_conf(&mut self) {
        let item = Item::of_conf(&self.source.text, self.assumed_namespace);
        let whole = Spanned { span: 0..self.source.text.len(), ..Spanned::default() };
        self.push(&item, whole.with(&item.object));
    }

    fn push(&mut self, item: &Item, object: Spanned) {
        let previous = self.entries.last().filter(|it| Rc::ptr_eq(&it.source, self.source));
        let (offset, line) = previous.map_or((0, 1), |it| (it.object.span.start, it.line));
        let line = line + self.source.text[offset..object.span.start].matches('\n').count();
        self.entries.push(Entry::new(item, self.source.clone(), object, line));
    }
}

/// To kubectl, whatever has `items` is a list.
fn is_list(document: &Value, items: &Value) -> bool {
    let kind = document["kind"].as_str().unwrap_or_default();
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
