//! Finds the objects in one file's documents.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::documents::{Document, Piece};
use super::entry::{Entry, Source};
use super::item::{Item, is_misspelled};
use super::packed::Packed;
use super::{Found, Input};
use crate::problem::Problem;

pub struct Collector<'c> {
    input: &'c mut Input,
    source: Rc<Source>,
    found: Found,
    /// An offset, and the line that it is on.
    counted: (usize, usize),
}

impl<'c> Collector<'c> {
    pub fn new(input: &'c mut Input, source: Rc<Source>, found: Found) -> Self {
        Self { input, source, found, counted: (0, 1) }
    }

    pub fn add_document(&mut self, place: &str, document: Document) {
        let head = document.head.json.open();
        match document.items.first() {
            None => self.add(place, head, document.head),
            Some(first) if head.is_array() || is_list(&head, &vec![first.json.open()].into()) => {
                self.add_all(place, &head, document.items);
            }
            Some(_) => {
                let whole = document.whole();
                let piece = Piece { json: Packed::new(&whole), ..document.head };
                self.add(place, whole, piece);
            }
        }
    }

    fn add(&mut self, place: &str, mut document: Value, piece: Piece) {
        let kind = document["kind"].as_str().unwrap_or_default().to_owned();
        let inner = |items: &Value| {
            let items = items.as_array().into_iter().flatten();
            items.map(|item| Piece { json: Packed::new(item), ..piece.clone() }).collect()
        };
        let cause = match &document {
            Value::Null => return,
            Value::Array(_) => return self.add_all(place, &document, inner(&document)),
            Value::Object(header) if is_helm_header(header) => return,
            list if list.get("items").is_some_and(|items| is_list(list, items)) => {
                return self.add_all(place, list, inner(&list["items"]));
            }
            review if kind == "AdmissionReview" && is_request(&review["request"]) => {
                return self.add_request(document["request"].take(), piece);
            }
            _ if kind == "AdmissionReview" => {
                "this AdmissionReview has no request with a kind and an operation".to_owned()
            }
            request if is_request(request) => return self.add_request(document, piece),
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
            _ => return self.push(&Item::new(document, &self.input.assumed_namespace), piece),
        };
        self.input.problems.push(Problem::new(&self.source.name, format!("{place}: {cause}")));
    }

    fn add_all(&mut self, place: &str, list: &Value, items: Vec<Piece>) {
        let kind = list["kind"].as_str().filter(|kind| *kind != "List");
        for (index, mut piece) in items.into_iter().enumerate() {
            let mut item = piece.json.open();
            // The API server's own lists, such as a PodList, leave the kind off their items.
            if let Some((kind, fields)) = kind.zip(item.as_object_mut()) {
                fields.entry("apiVersion").or_insert_with(|| list["apiVersion"].clone());
                fields.entry("kind").or_insert_with(|| kind.trim_end_matches("List").into());
                piece.json = Packed::new(&item);
            }
            self.add(&format!("{place}, item {}", index + 1), item, piece);
        }
    }

    fn add_request(&mut self, mut request: Value, piece: Piece) {
        let object = request["object"].take();
        if object.is_object() {
            let piece = Piece { json: Packed::new(&object), ..piece };
            let item = Item::new(object, &self.input.assumed_namespace);
            self.push(&Item { request: Some(request), ..item }, piece);
        }
    }

    pub fn add_conf(&mut self) {
        let text = self.source.decoded.text.clone();
        let item = Item::of_conf(&text, &self.input.assumed_namespace);
        let json = Packed::new(&item.object);
        self.push(&item, Piece { span: 0..text.len(), json, is_json: false });
    }

    fn push(&mut self, item: &Item, piece: Piece) {
        let (offset, line) = self.counted;
        let line = line + self.source.decoded.text[offset..piece.span.start].matches('\n').count();
        self.counted = (piece.span.start, line);
        self.input.entries.push(Entry {
            identity: item.identity(),
            source: self.source.clone(),
            piece,
            line,
            request: item.request.as_ref().map(Packed::new),
            is_conf: item.is_conf,
            patched: None,
        });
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
