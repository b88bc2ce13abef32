//! Patterns in which `*` stands for any text. A library would compile each one in every request.

pub(super) fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    // Text after the last star has only one place to be, so it needs no search.
    while let [start @ .., last] = pattern
        && *last != b'*'
    {
        match name {
            [rest @ .., end] if end == last => (pattern, name) = (start, rest),
            _ => return false,
        }
    }
    // What follows the latest star, and the text that it was last tried on.
    let mut after_star = None;
    loop {
        (pattern, name) = match (pattern, name) {
            ([b'*'], _) | ([], []) => return true,
            ([b'*', pattern @ ..], _) => *after_star.insert((pattern, name)),
            ([wanted, pattern @ ..], [next, name @ ..]) if wanted == next => (pattern, name),
            _ => match after_star {
                Some((pattern @ [wanted, ..], [_, name @ ..])) => {
                    let Some(start) = name.iter().position(|next| next == wanted) else {
                        return false;
                    };
                    *after_star.insert((pattern, name.get(start..).unwrap_or_default()))
                }
                _ => return false,
            },
        };
    }
}
