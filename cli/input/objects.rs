//! Finds the objects in one file's documents.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::entry::Entry;
use super::identity::{Identity, api_group, is_misspelled};
use super::item::Item;
use super::packed::Packer;
use super::source::Source;
use super::spanned::{Document, Span, Spanned};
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
    pub source: &'c Arc<Source>,
    pub assumed_namespace: &'c str,
    pub found: Found,
    pub packer: Packer,
}

impl Collector<'_> {
    pub fn add_document(&mut self, number: usize, document: Document) {
        let place = format!("document {number}");
        let Some(first) = document.items.first() else {
            return self.add_spanned(document.head, &Value::Null, || place);
        };
        let head = document.head.open();
        if head.is_array() || is_list(&head, &vec![first.open()].into()) {
            self.entries.reserve(document.items.len());
            for (index, item) in document.items.into_iter().enumerate() {
                self.add_spanned(item, &head, || of_item(&place, index));
            }
        } else {
            self.add(&place, document.whole(), &document.head.span);
        }
    }

    fn add_spanned(&mut self, spanned: Spanned, list: &Value, place: impl FnOnce() -> String) {
        let Some(identity) = spanned.identity else {
            return self.add(&place(), typed(spanned.open(), list), &spanned.span);
        };
        let is_named = !identity.namespace.is_empty();
        let namespace = if is_named { identity.namespace } else { self.assumed_namespace.into() };
        self.entries.push(Entry {
            identity: Identity { namespace, ..identity },
            source: self.source.clone(),
            span: spanned.span,
            json: spanned.json,
            request: None,
            is_conf: false,
            is_nested: false,
            patched: None,
        });
    }

    fn add(&mut self, place: &str, mut document: Value, span: &Span) {
        let kind = document["kind"].as_str().unwrap_or_default().to_owned();
        let group = api_group(document["apiVersion"].as_str().unwrap_or_default());
        let cause = match &document {
            Value::Null => return,
            Value::Array(_) => return self.add_all(place, &Value::Null, &document, span),
            Value::Object(header) if is_helm_header(header) => return,
            list if list.get("items").is_some_and(|items| is_list(list, items)) => {
                return self.add_all(place, list, &list["items"], span);
            }
            review if kind == "AdmissionReview" && is_request(&review["request"]) => {
                return self.add_request(document["request"].take(), span);
            }
            _ if kind == "AdmissionReview" => {
                "this AdmissionReview has no request with a kind and an operation".to_owned()
            }
            request if is_request(request) => return self.add_request(document, span),
            other
                if self.found == Found::AmongOthers
                    && (kind.is_empty() || is_chart_values(other)) =>
            {
                return;
            }
            _ if kind.is_empty() => "not a Kubernetes object, as it has no kind".to_owned(),
            object if !object["apiVersion"].is_string() => format!("this {kind} has no apiVersion"),
            object if is_misspelled(group, &kind) => format!(
                "Kubernetes has no kind \"{kind}\" in {}; check the spelling of both",
                object["apiVersion"]
            ),
            _ => return self.push(&Item::new(document, self.assumed_namespace), span),
        };
        self.problems.push(self.source.problem(format!("{place}: {cause}")));
    }

    /// For a list within a list.
    fn add_all(&mut self, place: &str, list: &Value, items: &Value, span: &Span) {
        let first = self.entries.len();
        for (index, item) in items.as_array().into_iter().flatten().enumerate() {
            self.add(&of_item(place, index), typed(item.clone(), list), span);
        }
        self.entries[first..].iter_mut().for_each(|entry| entry.is_nested = true);
    }

    fn add_request(&mut self, mut request: Value, span: &Span) {
        let object = request["object"].take();
        if object.is_object() {
            let mut item = Item::new(object, self.assumed_namespace);
            item.request = Some(request);
            self.push(&item, span);
        }
    }

    pub fn add_conf(&mut self, text: &str) {
        let whole = Span { bytes: 0..text.len(), line: 1, is_json: false };
        self.push(&Item::of_conf(text, self.assumed_namespace), &whole);
    }

    fn push(&mut self, item: &Item, span: &Span) {
        self.entries.push(Entry::new(item, self.source.clone(), span.clone(), &mut self.packer));
    }
}

fn of_item(place: &str, index: usize) -> String {
    format!("{place}, item {}", index + 1)
}

/// The API server's own lists, such as a PodList, leave the kind off their items.
fn typed(mut item: Value, list: &Value) -> Value {
    let kind = list["kind"].as_str().filter(|kind| *kind != "List");
    if let Some((kind, fields)) = kind.zip(item.as_object_mut()) {
        fields.entry("apiVersion").or_insert_with(|| list["apiVersion"].clone());
        fields.entry("kind").or_insert_with(|| kind.trim_end_matches("List").into());
    }
    item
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
