//! The setting `capacity`: what the cluster could ever give.

use super::section::Section;
use crate::sizing::kubernetes::resources::Maxima;
use crate::sizing::{limits, text};

const DEFAULT_ACCOUNT: &str = "kubewarden/policy-server";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CapacitySettings {
    pub nodes: Vec<Maxima>,
    pub queues: bool,
    pub quotas: bool,
    /// `None` is Kubewarden's default.
    account: Option<String>,
}

impl CapacitySettings {
    pub(super) fn read(section: Section, lookups: bool) -> Result<Self, String> {
        let section = section.allowing(&["nodes", "queues", "quotas", "serviceAccount"])?;
        let switch = |key| match section.switch(key)? {
            Some(true) if !lookups => Err(section.fault(key, "needs lookups: true")),
            is_on => Ok(is_on.unwrap_or(false)),
        };
        let shape = |shape: Section| match shape.maxima()? {
            maxima if maxima.is_empty() => Err(shape.fault("cpu", "is required in an empty shape")),
            maxima => Ok(maxima),
        };
        let nodes = section.any_sections("nodes", limits::NODE_SHAPES)?;
        let account = section.string("serviceAccount", "NAMESPACE/NAME", |account| {
            account.split_once('/').is_some_and(|(namespace, name)| {
                text::is_kubernetes_name(namespace, 63) && text::is_kubernetes_name(name, 253)
            })
        })?;
        Ok(Self {
            nodes: nodes.into_iter().map(shape).collect::<Result<_, _>>()?,
            queues: switch("queues")?,
            quotas: switch("quotas")?,
            account: account.filter(|account| account != DEFAULT_ACCOUNT),
        })
    }

    /// The PolicyServer's ServiceAccount, as `NAMESPACE/NAME`.
    pub(crate) fn account(&self) -> &str {
        self.account.as_deref().unwrap_or(DEFAULT_ACCOUNT)
    }
}
