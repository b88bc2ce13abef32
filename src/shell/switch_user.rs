//! The command lines of `su` and `runuser`.

pub(super) const NAMES: [&str; 2] = ["su", "runuser"];
const VALUED_LETTERS: [char; 6] = ['c', 's', 'g', 'G', 'u', 'w'];
const VALUED_OPTIONS: [(&str, char); 7] = [
    ("command", 'c'),
    ("session-command", 'c'),
    ("shell", 's'),
    ("group", 'g'),
    ("supp-group", 'G'),
    ("user", 'u'),
    ("whitelist-environment", 'w'),
];

#[derive(Default)]
pub(super) struct Switch<'w> {
    /// A login drops the environment.
    pub is_login: bool,
    pub script: Option<&'w str>,
    /// The script's arguments or, with no script, the command.
    pub rest: &'w [String],
}

/// Options may come before or after the user's name.
pub(super) fn parse(words: &[String]) -> Switch<'_> {
    let mut switch = Switch { rest: words, ..Switch::default() };
    let mut has_user = false;
    while let Some((word, mut tail)) = switch.rest.split_first() {
        let valued = if let Some(long) = word.strip_prefix("--") {
            switch.is_login |= long == "login";
            let (name, value) = long.split_once('=').unwrap_or((long, ""));
            let option = VALUED_OPTIONS.iter().find(|(option, _)| *option == name);
            option.map(|(_, letter)| (*letter, value))
        } else if let Some(letters) = word.strip_prefix('-') {
            let end = letters.find(VALUED_LETTERS).unwrap_or(letters.len());
            let (switches, valued) = letters.split_at_checked(end).unwrap_or_default();
            switch.is_login |= letters.is_empty() || switches.contains('l');
            let mut valued = valued.chars();
            valued.next().map(|letter| (letter, valued.as_str()))
        } else if has_user {
            break;
        } else {
            has_user = true;
            None
        };
        if let Some((letter, mut value)) = valued {
            if let ("", Some((next, after))) = (value, tail.split_first()) {
                (value, tail) = (next, after);
            }
            has_user |= letter == 'u';
            switch.script = Some(value).filter(|_| letter == 'c').or(switch.script);
        }
        switch.rest = tail;
    }
    switch
}
