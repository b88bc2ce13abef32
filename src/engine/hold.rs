//! Writes the marks of a held executor, and takes its label off any other.

use super::judge::RuleResult;
use crate::kubernetes::{Entries, Node};
use crate::model::siblings::{GATE, HELD};
use crate::model::{Hold, Remedy};

/// No scheduler has this name, so none counts the pod as its queue's demand.
const NO_SCHEDULER: &str = "spark-sizing-held";

pub(super) fn wanted_by(findings: &[RuleResult]) -> Option<&Hold> {
    findings.iter().find_map(|judged| match &judged.finding.remedy {
        Remedy::Hold(hold) => Some(hold),
        _ => None,
    })
}

/// With no `hold` it only loses the label.
pub(super) fn write(pod: &mut Node, hold: Option<&Hold>) -> Option<()> {
    let mark = hold.map(|_| text("true"));
    pod.at(&["metadata", "labels"])?.entries()?.set(HELD, mark.clone());
    let Some(Hold { owner: [name, uid], is_emptied }) = hold else { return Some(()) };
    let owner = map(&[("apiVersion", "v1"), ("kind", "Pod"), ("name", name), ("uid", uid)]);
    *pod.at(&["metadata", "ownerReferences"])? = Node::Array(vec![owner]);

    let spec = pod.at(&["spec"])?;
    let gates = spec.at(&["schedulingGates"])?.items()?;
    gates.retain_mut(|gate| gate.text_at(&["name"]).is_none_or(|name| name != GATE));
    gates.push(map(&[("name", GATE)]));
    spec.at(&["nodeSelector"])?.entries()?.set(HELD, mark);
    *spec.at(&["schedulerName"])? = text(NO_SCHEDULER);
    if *is_emptied {
        empty(spec);
        for list in ["containers", "initContainers"] {
            let containers = spec.member(list).and_then(|it| it.unless_null()?.items());
            containers.into_iter().flatten().for_each(empty);
        }
    }
    Some(())
}

/// A quota refuses a container that states no amount, but takes a zero.
fn empty(holder: &mut Node) {
    for side in ["requests", "limits"] {
        let amounts = holder.member("resources").and_then(|it| it.member(side)?.entries());
        amounts.into_iter().flat_map(|it| &mut it.0).for_each(|(_, amount)| *amount = text("0"));
    }
}

fn text<'a>(text: &str) -> Node<'a> {
    Node::String(text.to_owned())
}

fn map<'a>(members: &[(&str, &str)]) -> Node<'a> {
    Node::Object(Entries(members.iter().map(|(key, it)| ((*key).into(), text(it))).collect()))
}
