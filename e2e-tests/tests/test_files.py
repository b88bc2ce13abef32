"""`spark-sizing check` reads and writes a file as real kubectl reads it."""

import copy
import json
import os
import random
import re
import subprocess

import pytest

from harness.api import ApiError
from harness.processes import PATIENCE_SECONDS, clean_environment

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("E2E_CASES", "10")))

HEAD = "apiVersion: example.com/v1\nkind: Note\nmetadata: {name: a}\n"
WORKER = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "w", "labels": {"spark-role": "worker"}},
    "spec": {"containers": [{"name": "worker", "image": "spark"}]},
}


def piped(command, content):
    environment = clean_environment({"KUBECONFIG": os.devnull})
    content = content.encode() if isinstance(content, str) else content
    return subprocess.run(
        command, input=content, env=environment, capture_output=True, timeout=PATIENCE_SECONDS
    )


def check(content, *flags):
    return piped([os.environ["SPARK_SIZING"], "check", *flags, "-"], content)


def kubectl(content, output="json"):
    arguments = ["--local", "--type=merge", "--patch={}", "--filename=-", f"--output={output}"]
    return piped(["kubectl", "patch", *arguments], content)


def output_of(done):
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def read_by_kubectl(content):
    """Each object as text, since Python holds that `True == 1`."""
    objects = re.findall(r"^\{$.*?^\}$", output_of(kubectl(content)).decode(), re.M | re.S)
    assert objects
    return objects


def assert_read_alike(content):
    assert read_by_kubectl(output_of(check(content, "--fix"))) == read_by_kubectl(content)


def note(spec):
    head = '"apiVersion": "example.com/v1", "kind": "Note", "metadata": {"name": "a"}'
    return f'{{{head}, "spec": {spec}}}'


SPECS = {
    "booleans": "[y, N, yes, oN, OFF, tRUE, True, 'no']",
    "nulls": "[~, null, nULL, NULL, '', {a: }]",
    "integers": "[0644, 089, 0o17, 0X1f, -0b11, 0b-1, 1_000, +7, 1:30, 18446744073709551615]",
    "floats": "[1.0, 1., .5, .5_0, ._5, 1e3, 1E+21, -0.0, 3.10, .iNf, inf, -nan]",
    "hashes": "[8e41234, 1234e56, 0e12345, 1234567, 0123456, 12e4567f]",
    "dates": "[2024-02-29, 2024-1-2T3:04:05Z, 2024-01-02 03:04:05, !!timestamp 2024-01-02]",
    "tags": "[!!str 1, !!int '2', !!float 3, !!binary aGk=, !own 4, ! 5, !!set {a}]",
    "typed keys": "{on: a, 0x10: b, 1.50: c, 1e10: d, 3.14159265358979: e, 'off': f, -.inf: g}",
    "merge first": "{<<: {a: 1, b: 1}, a: 2}",
    "merge last": "{a: {x: 1, z: 1}, <<: {a: {x: 2}}}",
    "merge between": "{a: 1, b: 1, <<: {a: 2, b: 2}, b: 3}",
    "merge of a list": "{a: 0, <<: [{a: 1}, {a: 2, b: 2}]}",
    "two merges": "{<<: {a: 1}, <<: {a: 2}}",
    "no merge": "{'<<': {a: 1}, b: <<}",
    "repeated key": "{a: {x: 1}, a: {z: 2}}",
    "anchors": "[&a {k: &b 1}, *a, &b two, *b, {*b : 3}, {&c k: *c}, {<<: *a}]",
    "many aliases": "[&a x" + ", *a" * 500 + "]",
    "loose indentation": '\n  a: [1,\n2]\n  b: "x\ny"',
    "tabs": "\n  a:\t1\t# c\n  b: x\ty\n  c: |\n    x\n    \ty",
    "block scalars": "\n  a: |+\n    x\n\n  b: >-\n    x\n    y\n  c: |2\n      x\n    y\n",
    "no last line break": "|\n  x",
    "escapes": r'"\0\a\e\x80\N\_\L\P\U0001F600\uFEFF\uFFFF"',
    "other line breaks": "['a\x85  b', 'a\u2028  b']",
    "long key": "{? " + "k" * 1100 + ": 1}",
}
FORMS = {name: f"{HEAD}spec: {spec}" for name, spec in SPECS.items()} | {
    "separators": f"---\n# c\n---\n{HEAD}--- # c\n{HEAD}...\n---#c\n{HEAD}---\t\nnull\n---",
    "CRLF": f"{HEAD}spec: |\n  a\n  b\n---\n{HEAD}".replace("\n", "\r\n"),
    "joined byte-order marks": f"\ufeff{HEAD}---\n\ufeff{HEAD}",
    "UTF-16": f"{HEAD}spec: \u6d4b".encode("utf-16"),
    "flow map": "{apiVersion: example.com/v1, kind: Note, metadata: {name: a}}",
    "JSON lines": f"{note(1)}\r\n\r\n{note(2)}\r\n",
    "JSON stream": f"\ufeff\n {note(1)}{note(2)}null",
    "JSON with tabs": json.dumps(json.loads(note("[1]")), indent="\t"),
    "JSON numbers": note("[1.0, 1e3, -0, 0.25, 9223372036854775807]"),
    "JSON escapes": note(r'"\/\u0000\ud83d\ude00"'),
    "JSON controls": note('"\x7f\x80\x85\x99\u2028"'),
    "JSON with a raw tab": note('"a\tb"'),
    "JSON with a repeated key": note('{"a": 1, "a": 2, "<<": {"a": 3}}'),
    "JSON with a last comma": note("[1,]") + "\n# c\n",
    "JSON, then YAML": note('"\x80"') + f"\n---\n{HEAD}---\n{note(2)}",
    "list": f"apiVersion: v1\nkind: List\nitems:\n- &a {note(1)}\n- {{<<: *a, spec: 2}}",
    "typed list": "apiVersion: example.com/v1\nkind: NoteList\nitems: [{metadata: {name: a}}]",
    "list by another name": f"apiVersion: v1\nkind: Bundle\nitems: [{note(1)}]",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_same_objects(form):
    assert_read_alike(FORMS[form])


@pytest.mark.parametrize(
    "spec",
    [".inf", "{~: a}", "{<<: 1}", "*a", "&a [*a]", "!!int x", "a\x7f", "{{ a }}", "\n\ta: 1"],
)
def test_what_kubectl_refuses_is_an_error(spec):
    content = f"{HEAD}spec: {spec}\n"
    assert kubectl(content).returncode == 1
    done = check(content)
    assert done.returncode == 2
    assert re.match(rb"error: standard input: line [45]: ", done.stderr)


def random_scalars(seed):
    rng = random.Random(seed)
    pieces = [*"00011789__..eE+-xXoObBaf", "0x", "0b", "0o", "e30", "e400", "9" * 18, "1:3"]
    words = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "nan", "2024-01-02"]

    def scalar():
        if rng.random() < 0.15:
            return "".join(rng.choice([c, c.upper()]) for c in rng.choice(words))
        return "".join(rng.choices(pieces, k=rng.randint(1, 5)))

    return [text for text in (scalar() for _ in range(1000)) if text != "-"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_bare_scalar_keeps_its_value(seed):
    scalars = random_scalars(seed)
    assert_read_alike(HEAD + "spec:\n" + "".join(f"- {text}\n" for text in scalars))


@pytest.mark.parametrize("seed", SEEDS)
def test_an_argument_is_refused_unless_kubectl_reads_a_string(seed):
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata: {name: w, labels: {spark-role: worker}}\n"
        "spec:\n  containers:\n  - name: worker\n    args:\n"
    ) + "".join(f"    - {text}\n" for text in random_scalars(seed))
    read = json.loads(output_of(kubectl(pod.replace("v1\nkind: Pod", "a.b/v1\nkind: Note"))))
    arguments = enumerate(read["spec"]["containers"][0]["args"])
    expected = [index for index, value in arguments if not isinstance(value, str | None)]
    assert expected
    assert list(map(int, re.findall(rb"args\[(\d+)\] is", check(pod).stderr))) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_any_string_survives_a_dump_and_a_fix(seed):
    rng = random.Random(seed)
    pieces = [
        *"ab1  \n\n\n\t\r#:-?'\"\\|>&*!%@`,[]{}=~\0\x1b\x7f\x80\x85\xa0\u2028\ufeff\U0001f600"
    ]
    pieces += ["---", "...", "<<", ": ", " #", "word " * 20]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 6))) for _ in range(1000)]
    texts += random_scalars(seed)
    spec = [[text, {text: text}] for text in texts]
    assert_read_alike(note(json.dumps(spec)))
    # kubectl cannot itself dump these as YAML, nor read back its own `<<` key.
    dumpable = [[text, {"k": text}] for text in texts if not re.search("[\x7f-\x85]", text)]
    assert_read_alike(output_of(kubectl(note(json.dumps(dumpable)), "yaml")))


@pytest.mark.parametrize(
    ("where", "fields", "is_refused"),
    [
        ("metadata", {"labels": {"spark-role": "worker", "tier": 1}}, True),
        ("metadata", {"annotations": {"scrape": True}}, True),
        ("metadata", {"annotations": {"empty": None, "replicas": "2"}}, False),
        ("spec", {"nodeSelector": {"spot": True}}, True),
        ("spec", {"tolerations": [{"key": "spot", "value": True}]}, True),
        ("spec", {"securityContext": {"runAsUser": "185"}}, True),
        ("spec", {"hostNetwork": "true"}, True),
        ("container", {"env": [{"name": "PORT", "value": 7078}]}, True),
        ("container", {"env": [{"name": "PORT", "value": None}]}, False),
        ("container", {"args": ["--port", 7078]}, True),
        ("container", {"command": [{"a": "b"}]}, True),
        ("container", {"ports": [{"containerPort": "7078"}]}, True),
        ("container", {"livenessProbe": {"httpGet": {"port": 8081}}}, False),
        ("container", {"resources": {"limits": {"cpu": 1.5, "memory": 4294967296}}}, False),
    ],
)
def test_a_type_is_an_error_where_the_api_server_refuses_it(plane, where, fields, is_refused):
    pod = copy.deepcopy(WORKER)
    (pod["spec"]["containers"][0] if where == "container" else pod[where]).update(fields)
    api = plane.admin.within("kube-public")
    if is_refused:
        with pytest.raises(ApiError, match="cannot unmarshal"):
            api.create(pod, dry_run=True)
    else:
        api.create(pod, dry_run=True)
    done = check(json.dumps(pod))
    assert (done.returncode == 2, b"Kubernetes needs" in done.stderr) == (is_refused, is_refused)
