//! The request's envelope, and which operations the policy has anything to say about.

use std::borrow::Cow;

use json_slots::{Members, Slot, Target};

use crate::integrations;
use crate::kubernetes::{Document, Entries, Kind, PodObject, Sender, Text, json};
use crate::workload::{Judged, ObjectKind};

pub(crate) enum Object<'a> {
    Json(&'a str),
    Parsed(Box<PodObject<'a>>),
}

#[derive(Default)]
pub(crate) struct Request<'a> {
    kind: Entries<'a>,
    resource: Option<&'a str>,
    dry_run: Option<&'a str>,
    operation: Text<'a>,
    sub_resource: Text<'a>,
    pub namespace: Text<'a>,
    pub sender: Sender<'a>,
    object: Option<Object<'a>>,
    pub old_object: Option<&'a str>,
    /// Text that starts with the request, where a parsed object can be found again.
    json: &'a str,
}

/// A request while it is being read.
#[derive(Default)]
struct Envelope<'a> {
    request: Request<'a>,
    /// An object of a kind that allows it is parsed where it lies.
    is_in_one_pass: bool,
    parsed: Option<Box<PodObject<'a>>>,
    object: Option<&'a str>,
}

impl<'a> Members<'a> for Envelope<'a> {
    fn member(&mut self, key: Cow<'a, str>) -> Slot<'_, 'a> {
        let request = &mut self.request;
        match &*key {
            "kind" => request.kind.slot(),
            "resource" => Slot::Raw(&mut request.resource),
            "dryRun" => Slot::Raw(&mut request.dry_run),
            "operation" => request.operation.slot(),
            "subResource" => request.sub_resource.slot(),
            "namespace" => request.namespace.slot(),
            "object"
                if self.is_in_one_pass
                    && request.kind().is_some_and(|it| it.read_parsed.is_some()) =>
            {
                self.parsed.slot()
            }
            "object" => Slot::Raw(&mut self.object),
            "oldObject" => Slot::Raw(&mut request.old_object),
            "userInfo" => Slot::Raw(&mut request.sender.user_info),
            "options" => Slot::Raw(&mut request.sender.options),
            _ => Slot::Skipped,
        }
    }
}

impl<'a> Envelope<'a> {
    fn at_start(json: &'a str, is_in_one_pass: bool) -> Option<(Request<'a>, &'a str)> {
        let mut envelope = Self { is_in_one_pass, ..Self::default() };
        let rest = json_slots::fill(json, Slot::Map(&mut envelope)).ok()?;
        let object = envelope.parsed.map(Object::Parsed).or(envelope.object.map(Object::Json));
        Some((Request { json, object, ..envelope.request }, rest))
    }
}

#[derive(Default)]
struct Payload<'a> {
    request: Option<&'a str>,
    settings: Option<&'a str>,
}

impl<'a> Members<'a> for Payload<'a> {
    fn member(&mut self, key: Cow<'a, str>) -> Slot<'_, 'a> {
        match &*key {
            "request" => Slot::Raw(&mut self.request),
            "settings" => Slot::Raw(&mut self.settings),
            _ => Slot::Skipped,
        }
    }
}

impl<'a> Request<'a> {
    /// The request in Kubewarden's payload, and text that starts with the settings.
    pub(crate) fn in_payload(payload: &'a str) -> Option<(Self, &'a str)> {
        Self::before_settings(payload).or_else(|| {
            let mut parts = Payload::default();
            json_slots::fill(payload, Slot::Map(&mut parts)).ok()?;
            Some((Self::at_start(parts.request?)?.0, parts.settings.unwrap_or("{}")))
        })
    }

    /// Kubewarden writes the settings last. Stopping short of them spares every object that is not
    /// Spark's a pass over all the profiles, and Spark's a second one.
    fn before_settings(payload: &'a str) -> Option<(Self, &'a str)> {
        let after = |text: &'a str, tokens: [&str; 3]| {
            tokens.iter().try_fold(text, |text, token| text.trim_ascii_start().strip_prefix(token))
        };
        let (request, rest) = Self::at_start(after(payload, ["{", "\"request\"", ":"])?)?;
        Some((request, after(rest, [",", "\"settings\"", ":"])?))
    }

    /// The request that `json` starts with, and the text after it.
    fn at_start(json: &'a str) -> Option<(Self, &'a str)> {
        // The first attempt fails on a malformed pod.
        Envelope::at_start(json, true).or_else(|| Envelope::at_start(json, false))
    }

    /// The creation of one of Kubernetes' core objects.
    pub(crate) fn creating(kind: &str, namespace: &str, object: &'a str) -> Self {
        Self {
            kind: Entries(vec![("kind".into(), kind.into())]),
            operation: "CREATE".into(),
            namespace: namespace.into(),
            object: Some(Object::Json(object)),
            ..Self::default()
        }
    }

    /// A bare AdmissionRequest.
    pub(crate) fn parse(json: &'a str) -> Option<Self> {
        let (request, rest) = Envelope::at_start(json, false)?;
        rest.trim_ascii().is_empty().then_some(request)
    }

    pub(crate) fn api_group(&self) -> &str {
        self.kind.get("group").unwrap_or_default()
    }

    pub(crate) fn kind_name(&self) -> &str {
        self.kind.get("kind").unwrap_or_default()
    }

    pub(crate) fn kind(&self) -> Option<&'static ObjectKind> {
        integrations::kind_named(self.api_group(), self.kind_name(), "")
    }

    /// `None` for a request that passes whatever it holds.
    pub(crate) fn judged_kind(&self) -> Option<&'static ObjectKind> {
        let kind = if self.is_scale() {
            let served: Entries = json::read(self.resource?)?;
            let resource = format!("{}/scale", served.get("resource")?);
            integrations::kind_served_as(served.get("group")?, &resource)
        } else {
            integrations::kind_named(self.api_group(), self.kind_name(), &self.sub_resource)
        };
        kind.filter(|kind| kind.admitted.operations.contains(&&*self.operation))
    }

    pub(crate) fn is_scale(&self) -> bool {
        self.sub_resource == "scale"
    }

    /// Whether what it asks for can really happen. A dry run and a scan only ask what would.
    pub(crate) fn is_real(&self) -> bool {
        self.dry_run != Some("true") && !self.sender.is_audit()
    }

    /// The same request, as an update of an object of this kind.
    pub(crate) fn as_update<'u>(&self, kind: Kind, object: &'u str, old: &'u str) -> Request<'u>
    where
        'a: 'u,
    {
        let names = [("group", kind.group()), ("kind", kind.kind)];
        Request {
            kind: Entries(names.map(|(key, name)| (key.into(), name.into())).into()),
            operation: "UPDATE".into(),
            sender: self.sender,
            object: Some(Object::Json(object)),
            old_object: Some(old),
            ..Request::default()
        }
    }

    pub(crate) fn judged(&self, kind: &'static ObjectKind) -> Judged<'a> {
        let object = self.object_json();
        Judged { kind, text: object.unwrap_or(self.json).into(), is_in_request: object.is_none() }
    }

    pub(crate) fn object_json(&self) -> Option<&'a str> {
        match self.object {
            Some(Object::Json(json)) => Some(json),
            _ => None,
        }
    }

    /// The object to read, and the same to write into.
    pub(crate) fn take_object(&mut self) -> Option<(Object<'a>, Document<'a>)> {
        Some(match self.object_json() {
            Some(json) => (Object::Json(json), Document::of_object(json)),
            None => {
                let parsed_again = || Self::at_start(self.json)?.0.object;
                (self.object.take().or_else(parsed_again)?, Document::in_request(self.json))
            }
        })
    }
}
