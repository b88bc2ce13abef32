//! The rules, and their manual.

use crate::rules::MANUALS;
use crate::rules::support::Manual;
use crate::settings::Action;

/// Every rule, in the order that fixes apply and findings are reported.
pub fn rules() -> impl Iterator<Item = Rule> {
    MANUALS.iter().copied().map(Rule)
}

/// One rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule(&'static Manual);

impl Rule {
    /// Its key under `rules` in the settings, such as `memory-headroom`.
    pub fn id(self) -> &'static str {
        self.0.rule.id
    }

    /// What it does unless the settings say otherwise.
    pub fn default_action(self) -> &'static str {
        self.0.rule.default.name()
    }

    /// What the settings may have it do: `ignore`, `warn`, `deny`, and `fix` if it has one.
    pub fn actions(self) -> impl Iterator<Item = &'static str> {
        let actions = Action::ALL.into_iter();
        actions
            .filter(move |action| *action != Action::Fix || self.0.rule.has_fix)
            .map(Action::name)
    }

    /// What it finds, in one sentence.
    pub fn summary(self) -> &'static str {
        self.0.summary
    }

    /// Markdown: what it finds, and an example whose `-` lines fail and whose `+` lines pass.
    pub fn manual(self) -> String {
        let Manual { summary, details, settings, example, .. } = self.0;
        let with =
            if settings.is_empty() { String::new() } else { format!("With `{settings}`:\n\n") };
        let [details, example] = [details, example].map(|text| text.trim_matches('\n'));
        format!("{summary}\n\n{details}\n\n{with}```diff\n{example}\n```\n")
    }
}
