//! Follows a container's command line, through `sh -c` scripts, to the program that it starts.
//!
//! A word splitter is not enough here: whether `$N` was quoted, and whether an assignment is sure
//! to run, decide whether a size is known. What cannot be told without running the script becomes
//! an [unknown](crate::kubernetes::unknowns).

mod arguments;
mod chain;
mod expansion;
mod lexer;
mod program;
mod switch_user;
mod variables;

use crate::cause::Cause;
use crate::kubernetes::{Env, Unknowns, unknowns};
use crate::limits;
use crate::reading::Source;
use arguments::Arguments;
use chain::Chain;
use lexer::{Command, Joint, Lexer};
use program::{Found, Invocation};

pub(crate) use program::{Sighted, Sighting, Sought, file_name};
pub(crate) use variables::Variables;

/// One command that starts a program that is sought.
#[derive(Clone)]
pub(crate) struct Start<'a, P> {
    pub program: P,
    pub arguments: Vec<String>,
    /// The environment that the program starts with.
    pub variables: Variables<'a>,
    /// The path of the script that starts it, if one does.
    pub script: Option<String>,
    /// The options of the runtime, where the command runs that directly.
    pub runtime_options: Option<Vec<String>>,
    /// Inside an `if`, a `case` or the like.
    pub is_conditional: bool,
    pub is_in_background: bool,
    /// Its arguments and variables stand for others that cannot be read.
    pub is_obscured: bool,
}

/// It gives one more than [`limits::LAUNCHES`] to show that there may be others.
pub(crate) fn starts<'a, S: Sought>(env: &'a Env<'a>) -> Vec<Start<'a, S::Program>> {
    let mut shell = Shell::<S>::new(Variables::new(env), Source::CommandLine);
    let words = env.expand_all(env.container.command_line());
    match words.as_slice() {
        // The image's entrypoint is a shell.
        [flag, script, extra @ ..] if flag == "-c" => shell.run_script(script, extra),
        [script] if env.container.command.is_empty() && script.contains(' ') => {
            shell.run_script(script, &[])
        }
        _ => shell.start(&words, false),
    }
    shell.launches
}

/// Sources a file with every assignment exported.
pub(crate) fn source<'a, S: Sought>(
    variables: Variables<'a>,
    script: &str,
    place: String,
) -> Variables<'a> {
    let mut shell = Shell::<S>::new(variables, Source::Elsewhere(place.clone()));
    shell.exports_all = true;
    if shell.variables.env.unknowns.afford(script.len()) {
        shell.run_script(script, &[]);
    } else {
        shell.variables.cast_doubt(Unknowns::spent());
    }
    if script
        .strip_prefix('\u{feff}')
        .and_then(|rest| rest.lines().next())
        .is_some_and(|line| line.contains('=') && !line.starts_with('#'))
    {
        let origin = format!("{place}, whose byte-order mark breaks its first line");
        shell.variables.cast_doubt(Cause::new(&origin, "Save the file without that mark."));
    }
    shell.variables
}

struct Shell<'a, S: Sought> {
    variables: Variables<'a>,
    source: Source,
    exports_all: bool,
    /// Open `if`, `case`, loop and function bodies.
    open_blocks: usize,
    nesting: usize,
    launches: Vec<Start<'a, S::Program>>,
}

impl<'a, S: Sought> Shell<'a, S> {
    fn new(variables: Variables<'a>, source: Source) -> Self {
        Self {
            variables,
            source,
            exports_all: false,
            open_blocks: 0,
            nesting: 0,
            launches: Vec::new(),
        }
    }

    /// The first of `arguments` becomes `$0`.
    fn run_script(&mut self, script: &str, arguments: &[String]) {
        if self.nesting >= limits::NESTING {
            return self.variables.cast_doubt(Unknowns::spent());
        }
        self.nesting = self.nesting.saturating_add(1);
        let unknowns = self.variables.env.unknowns;
        let mut lexer = Lexer::new(script, arguments.to_vec(), unknowns);
        let mut chain = Chain::default();
        let mut launches_before_list = self.launches.len();
        // How many blocks were open where the present function began.
        let mut function = None;
        while let Some(mut command) = lexer.next_command(&mut self.variables) {
            let first = command.words.first().map(String::as_str);
            let is_empty_parentheses = first.is_none() && command.joint == Joint::EndOfSubshell;
            if first == Some("function") || (is_empty_parentheses && lexer.is_before_brace()) {
                function = function.or(Some(self.open_blocks));
            }
            let is_closing = first == Some("}");
            self.take_keywords(&mut command);
            function.take_if(|outer| is_closing && self.open_blocks <= *outer);
            lexer.arguments.is_in_function = function.is_some();

            let is_conditional = chain.reach(&command) || self.open_blocks > 0;
            self.run(&command, is_conditional, &mut lexer.arguments);
            chain.pass(&command).iter().for_each(|name| self.assign_unknown(name));
            if command.joint == Joint::Background {
                let launched = self.launches.iter_mut().skip(launches_before_list);
                launched.for_each(|launch| launch.is_in_background = true);
            }
            if command.depth == 0 && matches!(command.joint, Joint::Plain | Joint::Background) {
                launches_before_list = self.launches.len();
            }
        }
        if let Some(cause) = unknowns.exceeded().filter(|_| !unknowns.has_steps()) {
            self.variables.cast_doubt(cause);
        }
        self.nesting = self.nesting.saturating_sub(1);
    }

    fn take_keywords(&mut self, command: &mut Command) {
        let mut keywords = 0_usize;
        for word in &command.words {
            match word.as_str() {
                "if" | "case" | "for" | "while" | "until" | "{" => {
                    self.open_blocks = self.open_blocks.saturating_add(1)
                }
                "fi" | "esac" | "done" | "}" => {
                    self.open_blocks = self.open_blocks.saturating_sub(1)
                }
                "then" | "else" | "elif" | "do" | "!" => {}
                _ => break,
            }
            keywords = keywords.saturating_add(1);
        }
        command.words.drain(..keywords);
        if command.words.first().is_some_and(|word| word == "function")
            && command.words.last().is_some_and(|word| word == "{")
        {
            self.open_blocks = self.open_blocks.saturating_add(1);
        }
    }

    fn run(&mut self, command: &Command, is_conditional: bool, arguments: &mut Arguments) {
        let words = command.words.as_slice();
        if let Some(cause) = S::doubt_from(words, &command.redirections) {
            self.variables.cast_doubt(cause);
        }
        let Some((program, operands)) = words.split_first() else { return };
        match program.as_str() {
            _ if words.iter().all(|word| lexer::assignment(word).is_some()) => {
                self.assign(words, self.exports_all, is_conditional)
            }
            "export" => self.assign(operands, true, is_conditional),
            "declare" | "typeset" | "readonly" => {
                self.assign(
                    operands,
                    self.exports_all || operands.iter().any(|word| word == "-x"),
                    is_conditional,
                );
            }
            "read" => operands.iter().for_each(|name| self.assign_unknown(name)),
            "unset" if is_conditional => operands.iter().for_each(|name| self.assign_unknown(name)),
            "unset" => operands.iter().for_each(|name| self.variables.unset(name)),
            "shift" => arguments.shift(operands, is_conditional),
            "set" => {
                let mut words = operands.iter();
                for word in words.by_ref().take_while(|word| *word != "--") {
                    self.exports_all |=
                        word == "allexport" || (word.starts_with('-') && word.contains('a'));
                }
                if words.len() > 0 || operands.last().is_some_and(|word| word == "--") {
                    arguments.replace(words.as_slice(), is_conditional);
                }
            }
            "." | "source" if operands.first().is_some_and(|file| S::is_harmless(file)) => {}
            "." | "source" | "eval" => {
                let origin = format!("a `{program}` command in {}", self.place());
                let advice = "Export each with a plain value, after that command.";
                self.variables.cast_doubt(Cause::new(&origin, advice))
            }
            _ => self.start(words, is_conditional),
        }
    }

    fn assign(&mut self, words: &[String], is_exported: bool, is_conditional: bool) {
        for word in words {
            match lexer::assignment(word) {
                Some((name, _)) if is_conditional || name.ends_with('+') => {
                    self.assign_unknown(name.trim_end_matches('+'))
                }
                Some((name, value)) => {
                    self.variables.set(name, value, self.source.clone(), is_exported)
                }
                None if unknowns::starts_unknown(word) => {
                    self.variables.cast_doubt(self.unsure_assignment());
                }
                None if is_exported => self.variables.export(word),
                None => {}
            }
        }
    }

    fn assign_unknown(&mut self, name: &str) {
        let mark = self.variables.env.unknowns.mark(self.unsure_assignment());
        self.variables.set(name, &mark, self.source.clone(), true);
    }

    fn unsure_assignment(&self) -> Cause {
        let advice = "Give it a plain value there, outside any branch or parentheses.";
        Cause::new(&format!("a shell expression in {}", self.place()), advice)
    }

    fn place(&self) -> &str {
        match &self.source {
            Source::Elsewhere(place) => place,
            _ => "the container's script",
        }
    }

    fn start(&mut self, words: &[String], is_conditional: bool) {
        if self.launches.len() > limits::LAUNCHES {
            return;
        }
        let Some(Found { invocation, prefix, is_after_login }) = program::find::<S>(words) else {
            return;
        };
        let env = self.variables.env;
        let mut variables = if is_after_login {
            let origin = "a login shell, which drops the container's environment";
            Variables::cleared(env, Cause::new(origin, "Leave out the -, -l or --login."))
        } else {
            self.variables.exported()
        };
        for (name, value) in prefix.iter().filter_map(|word| lexer::assignment(word)) {
            variables.set(name, value, self.source.clone(), true);
        }
        match invocation {
            Invocation::Sought(Sighted { program, arguments, script, runtime_options }) => {
                self.launches.push(Start {
                    program,
                    arguments: arguments.to_vec(),
                    variables,
                    script: script.map(str::to_owned),
                    runtime_options: runtime_options.map(<[_]>::to_vec),
                    is_conditional,
                    is_in_background: false,
                    is_obscured: false,
                });
            }
            // A shell within a script reads its text a second time.
            Invocation::Script { script, .. }
                if self.nesting > 0 && !env.unknowns.afford(script.len()) => {}
            Invocation::Script { script, arguments } => {
                let mut child = Self::new(variables, self.source.clone());
                child.nesting = self.nesting;
                child.open_blocks = is_conditional.into();
                child.launches = std::mem::take(&mut self.launches);
                child.run_script(script, arguments);
                self.launches = child.launches;
            }
        }
    }
}
