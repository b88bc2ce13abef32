/// What a site has a rule do with its findings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Ignore,
    Warn,
    Fix,
    Deny,
}

impl Action {
    pub const ALL: [Self; 4] = [Self::Ignore, Self::Warn, Self::Fix, Self::Deny];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ignore => "ignore",
            Self::Warn => "warn",
            Self::Fix => "fix",
            Self::Deny => "deny",
        }
    }
}
