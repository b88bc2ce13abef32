//! The report as one page, with no script and nothing to fetch. The templates escape all text.

use std::io::{Result, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{COST_HEADINGS, Report, charts, cost_rows};
use crate::recommend::proposal::Proposal;

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Sizes from past runs" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Sizes from past runs" }
                p.dim { "The most wasteful job comes first. Settings: " (report.settings) "." }
                @for problem in report.problems { p.raise { (problem) } }
                @for file in report.rewritten { p { "Changed in place: " (file) } }
                @if report.proposals.len() > 1 {
                    ol { @for (place, proposal) in report.proposals.iter().enumerate() {
                        li { a href={ "#job-" (place) } { (proposal.title()) } " " span.dim { (proposal.summary()) } }
                    } }
                }
                @for (place, proposal) in report.proposals.iter().enumerate() {
                    section id={ "job-" (place) } { (section(proposal)) }
                }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn section(proposal: &Proposal) -> Markup {
    html! {
        h2 { (proposal.title()) }
        p.dim { (proposal.summary()) }
        table {
            @for setting in &proposal.advice.settings {
                tr {
                    th class=(setting.verdict.word()) { (setting.verdict.word()) }
                    td { code { (setting.key) } }
                    td.value { (setting.values().replace("->", "\u{2192}")) }
                    td { (setting.evidence) }
                }
            }
        }
        @for note in &proposal.advice.notes { p { (note) } }
        @if !proposal.denials.is_empty() { p.raise { (proposal.verdict_of_policy()) } }
        @for denial in &proposal.denials { p { (denial.message()) } }
        div.charts { (charts::slots(proposal.job.typical())) (charts::memory(proposal)) }
        table {
            tr { @for heading in COST_HEADINGS { th.dim { (heading) } } }
            @for row in cost_rows(&proposal.costs) { tr { @for cell in row { td.value { (cell) } } } }
        }
    }
}
