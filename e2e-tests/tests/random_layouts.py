"""One value as YAML, in any of the layouts that people write, with numbered comments."""

import itertools
import json


class Layout:
    def __init__(self, rng):
        self.rng, self.numbers = rng, itertools.count()
        self.step = rng.choice([1, 2, 2, 4])

    def document(self, value):
        start = self.rng.choice(["", "---\n", f"{self.comment()}\n---{self.end()}"])
        end = self.rng.choice(["", "", "...\n", self.lines_between(0)])
        return start + self.members(value, 0) + end

    def comment(self):
        return f"# note {next(self.numbers)}{self.rng.choice(['', ': {', ' # ', ' - a'])}."

    def end(self):
        return f" {self.comment()}\n" if self.rng.random() < 0.25 else "\n"

    def lines_between(self, column):
        """None is indented far enough to be part of a block scalar above it."""
        indent = " " * self.rng.randint(0, column)
        return self.rng.choice(["", "", "", "", "\n", f"{indent}{self.comment()}\n"])

    def members(self, value, column):
        is_map = isinstance(value, dict)
        pairs = (
            [(f"{self.scalar(k)}:", v) for k, v in value.items()]
            if is_map
            else [("-", v) for v in value]
        )
        return "".join(
            (self.lines_between(column) if place else "")
            + f"{' ' * column}{lead}{self.after(it, column, is_map)}"
            for place, (lead, it) in enumerate(pairs)
        )

    def after(self, value, column, follows_key):
        """What follows a colon or a dash, to the end of its last line."""
        rng, inner = self.rng, column + self.step
        if isinstance(value, str) and value and rng.random() < (0.8 if "\n" in value else 0.1):
            header = rng.choice(["|", "|"]) if value.endswith("\n") else rng.choice(["|-", ">-"])
            return f" {header}{self.end()}" + "".join(
                f"{' ' * inner}{it}\n" for it in value.splitlines()
            )
        if not isinstance(value, dict | list) or not value or rng.random() < 0.25:
            return f" {self.in_brackets(value, inner)}{self.end()}"
        if not follows_key and rng.random() < 0.8:
            return " " + self.members(value, column + 2).lstrip(" ")
        is_unindented = follows_key and isinstance(value, list) and rng.random() < 0.5
        return (
            self.end()
            + self.lines_between(column)
            + self.members(value, column if is_unindented else inner)
        )

    def in_brackets(self, value, column):
        if not isinstance(value, dict | list):
            return self.scalar(value)

        def gap():
            return self.end() + " " * column if self.rng.random() < 0.3 else " "

        opening, closing = "{}" if isinstance(value, dict) else "[]"
        pairs = (
            [(f"{self.scalar(k)}: ", v) for k, v in value.items()]
            if opening == "{"
            else [("", v) for v in value]
        )
        members = ",".join(gap() + lead + self.in_brackets(it, column) for lead, it in pairs)
        return opening + members + (self.rng.choice(["", ","]) if value else "") + gap() + closing

    def scalar(self, value):
        if not isinstance(value, str) or not value.isprintable():
            return json.dumps(value)
        plain = [value] * 3 if value[:1].isalpha() and value.replace("-", "").isalnum() else []
        return self.rng.choice([*plain, json.dumps(value), "'" + value.replace("'", "''") + "'"])
