//! `spark-sizing explain`: a rule's page of the manual.

use clap::Args;
use clap::builder::PossibleValuesParser;
use spark_sizing_policy::{Rule, rules};

#[derive(Args)]
pub struct Explain {
    /// The id in a finding's brackets. Without one, every rule is listed
    #[arg(value_parser = PossibleValuesParser::new(rules().map(Rule::id)), hide_possible_values = true)]
    rule: Option<String>,
}

impl Explain {
    pub fn text(&self) -> String {
        match rules().find(|rule| Some(rule.id()) == self.rule.as_deref()) {
            Some(rule) => format!(
                "{}\n\nDefault: {}. Under `rules` in the settings it can be: {}.\n\n{}",
                rule.id(),
                rule.default_action(),
                rule.actions().collect::<Vec<_>>().join(", "),
                rule.manual()
            ),
            None => {
                let mut table = tabular::Table::new("{:<}  {:<}  {:<}");
                for rule in rules() {
                    let cells = [rule.id(), rule.default_action(), rule.summary()];
                    table.add_row(tabular::Row::from_cells(cells));
                }
                table.to_string()
            }
        }
    }
}
