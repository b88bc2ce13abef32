//! A job's two charts, in SVG.

use maud::{Markup, html};
use spark_sizing_policy::conf_mebibytes;

use crate::recommend::declared::{PYSPARK, Role};
use crate::recommend::log::run::{Run, Usage};
use crate::recommend::proposal::Proposal;

const VIEW: &str = "0 0 480 170";
const WIDTH: f32 = 440.0;
const HEIGHT: f32 = 130.0;
const BAR_WIDTH: f64 = 276.0;

/// The executors' task slots over a run, against those that were busy.
pub fn slots(run: &Run) -> Markup {
    let (timeline, most) =
        (&run.slots.timeline, (run.slots.most_executors * run.slots.each).max(1));
    let outline = |series: usize| {
        let step = WIDTH / timeline.len() as f32;
        let steps = timeline.iter().map(|it| {
            format!("V{:.1}h{step:.2}", HEIGHT * (1.0 - (it[series] / most as f32).min(1.0)))
        });
        format!("M0 {HEIGHT}{}V{HEIGHT}Z", steps.collect::<String>())
    };
    html! {
        figure {
            figcaption { "Task slots over one run: " span.key.has { "its executors'" } span.key.used { "busy" } }
            svg viewBox=(VIEW) role="img" aria-label="Task slots over time" { g transform="translate(34 12)" {
                path.has d=(outline(0)) {}
                path.used d=(outline(1)) {}
                text x="-6" y="5" text-anchor="end" { (most) }
                text x="-6" y=(HEIGHT) text-anchor="end" { "0" }
                text y=(HEIGHT + 18.0) { "0 s" }
                text x=(WIDTH) y=(HEIGHT + 18.0) text-anchor="end" { (run.period.length() / 1000) " s" }
            } }
        }
    }
}

/// Each kind of memory that was declared, against its peak and what is proposed.
pub fn memory(proposal: &Proposal) -> Markup {
    let (run, size) = (proposal.job.typical(), &proposal.job.present);
    let peak = |usage: Usage, bytes: i64| {
        (usage.is_measured && bytes > 0).then_some((bytes as u64).div_ceil(1 << 20))
    };
    let (workers, peaks) = (run.executors, run.executors.peaks);
    let outside = (peaks.jvm_resident - peaks.heap).max(0)
        + peaks.other_resident
        + if size.executor.python > 0 { 0 } else { peaks.python_resident };
    let drivers = if size.declared.is_local { workers } else { run.driver };
    let kinds = [
        (Role::EXECUTOR.heap, "executor heap", peak(workers, peaks.heap)),
        (Role::EXECUTOR.overhead, "overhead", peak(workers, outside)),
        (PYSPARK, "Python", peak(workers, peaks.python_virtual)),
        (Role::DRIVER.heap, "driver heap", peak(drivers, drivers.peaks.heap)),
    ];
    let bars = Vec::from_iter(kinds.into_iter().filter_map(|(key, label, peak)| {
        let setting = proposal.advice.settings.iter().find(|it| it.key == key)?;
        let proposed = setting.change().and_then(|(_, value)| conf_mebibytes(value));
        Some((label, conf_mebibytes(setting.declared.as_deref()?)?, peak, proposed))
    }));
    let largest = bars
        .iter()
        .flat_map(|(_, declared, peak, proposed)| [Some(*declared), *peak, *proposed])
        .flatten()
        .max();
    let length =
        |size: u64| format!("{:.1}", BAR_WIDTH * size as f64 / largest.unwrap_or(1).max(1) as f64);
    html! {
        figure {
            figcaption { "Memory: " span.key.has { "declared" } span.key.used { "peak" } span.key.proposed { "proposed" } }
            svg viewBox=(VIEW) role="img" aria-label="Memory against what was declared" {
                @for (place, (label, declared, peak, proposed)) in bars.iter().enumerate() {
                    g transform={ "translate(106 " (12 + 38 * place) ")" } {
                        text x="-8" y="17" text-anchor="end" { (label) }
                        rect.has width=(length(*declared)) height="24" {}
                        @if let Some(peak) = peak { rect.used y="6" width=(length(*peak)) height="12" {} }
                        @if let Some(size) = proposed { rect.proposed x=(length(*size)) y="-3" width="3" height="30" {} }
                        text x="372" y="10" text-anchor="end" { (declared) "Mi" }
                        text x="372" y="24" text-anchor="end" {
                            @if let Some(peak) = peak { "peak " (peak) "Mi" } @else { "unmeasured" }
                        }
                    }
                }
            }
        }
    }
}
