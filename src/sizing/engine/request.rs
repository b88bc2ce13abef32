//! The request's envelope, and which operations the policy has anything to say about.

use serde::de::{IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::sizing::kinds::{self, ObjectKind};
use crate::sizing::kubernetes::authorship::Sender;
use crate::sizing::kubernetes::document::Document;
use crate::sizing::kubernetes::json::{Entries, Record, Text};
use crate::sizing::kubernetes::view::Workload;

pub(crate) enum Object<'a> {
    Json(&'a str),
    Parsed(Box<Workload<'a>>),
}

#[derive(Default)]
pub(crate) struct Request<'a> {
    kind: Entries<'a>,
    operation: Text<'a>,
    sub_resource: Text<'a>,
    pub namespace: Text<'a>,
    pub sender: Sender<'a>,
    object: Option<Object<'a>>,
    pub old_object: Option<&'a str>,
    /// Text that starts with the request, where a parsed object can be found again.
    json: &'a str,
}

/// With `IN_ONE_PASS`, an object of a kind that allows it is parsed where it lies.
#[derive(Default)]
struct Envelope<'a, const IN_ONE_PASS: bool>(Request<'a>);

#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(borrow)]
    request: &'a RawValue,
    settings: Option<&'a RawValue>,
}

impl<'de: 'a, 'a, const IN_ONE_PASS: bool> Record<'de> for Envelope<'a, IN_ONE_PASS> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, access: &mut A) -> Result<(), A::Error> {
        let request = &mut self.0;
        let json =
            |access: &mut A| Ok(access.next_value::<Option<&RawValue>>()?.map(RawValue::get));
        match key {
            "kind" => request.kind = access.next_value()?,
            "operation" => request.operation = access.next_value()?,
            "subResource" => request.sub_resource = access.next_value()?,
            "namespace" => request.namespace = access.next_value()?,
            "object"
                if IN_ONE_PASS && request.kind().is_some_and(|it| it.read_parsed.is_some()) =>
            {
                request.object = Some(Object::Parsed(access.next_value()?))
            }
            "object" => request.object = json(access)?.map(Object::Json),
            "oldObject" => request.old_object = json(access)?,
            "userInfo" => request.sender.user_info = json(access)?,
            "options" => request.sender.options = json(access)?,
            _ => _ = access.next_value::<IgnoredAny>()?,
        }
        Ok(())
    }
}

impl<'de: 'a, 'a, const IN_ONE_PASS: bool> Deserialize<'de> for Envelope<'a, IN_ONE_PASS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::from_map(deserializer)
    }
}

impl<'a, const IN_ONE_PASS: bool> Envelope<'a, IN_ONE_PASS> {
    fn at_start(json: &'a str) -> Option<(Request<'a>, &'a str)> {
        let mut values = serde_json::Deserializer::from_str(json).into_iter::<Self>();
        let request = values.next()?.ok()?.0;
        Some((Request { json, ..request }, json.get(values.byte_offset()..)?))
    }
}

impl<'a> Request<'a> {
    /// The request in Kubewarden's payload, and text that starts with the settings.
    pub(crate) fn in_payload(payload: &'a str) -> Option<(Self, &'a str)> {
        Self::before_settings(payload).or_else(|| {
            let Payload { request, settings } = serde_json::from_str(payload).ok()?;
            Some((Self::at_start(request.get())?.0, settings.map_or("{}", RawValue::get)))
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
        Envelope::<true>::at_start(json).or_else(|| Envelope::<false>::at_start(json))
    }

    /// A bare AdmissionRequest.
    pub(crate) fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str::<Envelope<false>>(json).ok().map(|envelope| envelope.0)
    }

    pub(crate) fn api_group(&self) -> &str {
        self.kind.get("group").unwrap_or_default()
    }

    pub(crate) fn kind_name(&self) -> &str {
        self.kind.get("kind").unwrap_or_default()
    }

    pub(crate) fn kind(&self) -> Option<&'static ObjectKind> {
        kinds::named(self.api_group(), self.kind_name(), "")
    }

    /// `None` for a request that passes whatever it holds.
    pub(crate) fn judged_kind(&self) -> Option<&'static ObjectKind> {
        kinds::named(self.api_group(), self.kind_name(), &self.sub_resource).filter(|kind| {
            self.operation == "CREATE" || (self.operation == "UPDATE" && kind.is_judged_on_update)
        })
    }

    pub(crate) fn object_json(&self) -> Option<&'a str> {
        match self.object {
            Some(Object::Json(json)) => Some(json),
            _ => None,
        }
    }

    /// The object to read, and the same to write into. A parsed one can be taken only once.
    pub(crate) fn take_object(&mut self) -> Option<(Object<'a>, Document<'a>)> {
        Some(match self.object_json() {
            Some(json) => (Object::Json(json), Document::of_object(json)),
            None => (self.object.take()?, Document::in_request(self.json)),
        })
    }
}
