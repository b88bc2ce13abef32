#!/usr/bin/env bash
# Builds a release's command line against the present library, and compares it with the present one.
set -euo pipefail

usage="usage: released-command.sh COMMIT TARGET_DIR"
commit=${1:?$usage}
target=${2:?$usage}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$target/released-command

rm -rf "$work"
mkdir -p "$work"
git -C "$root" archive "$commit" src/bin/spark-sizing examples policy.yaml | tar -xm -C "$work"
cd "$work"
cp "$root/Cargo.lock" .
cat > Cargo.toml <<EOF
[package]
name = "released-command"
edition = "2024"

[[bin]]
name = "released-command"
path = "src/bin/spark-sizing/main.rs"

[dependencies]
anstream = "1"
anstyle = "1"
clap = { version = "4", features = ["derive"] }
encoding_rs = "0.8"
serde = { version = "1", features = ["derive"] }
serde_json = { version = "1", features = ["preserve_order", "raw_value"] }
serde-saphyr = "3"
spark-sizing-policy = { path = "$root" }
walkdir = "2"

[profile.dev]
debug = false

[workspace]
EOF
cargo build --quiet --target-dir "$target"

echo '{mutate: false}' > twin.yaml
echo '{rules: {worker-unsized: fix, missing-limits: fix, memory-headroom: fix}}' > fixing.yaml
echo '{rules: {memory-headroom: deny}, headroom: {factor: 0.5}, ceilings: {pod: {cpu: 2}}}' > strict.yaml

# The JSON report may gain fields, so only the released ones are compared.
fields='file|kind|namespace|name|verdict|rule|action|container|actual|required|message|of|term|value|from'
fields+='|cpu|memory|passed|fixed|warned|denied|addedCpu|addedMemory|notSpark|settings|cause'

# Status 1 is a denial. A higher one is a failure, even if both commands have it.
check() {
  local command=$1 status=0
  shift
  "$target/debug/$command" check "$@" examples > output 2> errors || status=$?
  if ((status > 1)); then
    echo "$command check $* exited with $status: $(cat errors)" >&2
    return 1
  fi
  echo "# check $* exited with $status"
}

for command in released-command spark-sizing; do
  for policy in "" --policy={policy,twin,fixing,strict}.yaml; do
    check "$command" ${policy:+"$policy"} --output json >> "$command.report"
    # The first release left the value of a total empty.
    grep -E "^ *\"($fields)\": " output | grep -v '"value": ""' | sed 's/,$//' >> "$command.report"
    check "$command" ${policy:+"$policy"} --fix >> "$command.fixed"
    cat output >> "$command.fixed"
  done
done

diff --unified released-command.fixed spark-sizing.fixed
# The report may gain rows, but every released line must still be there, in its order.
diff --minimal released-command.report spark-sizing.report > gained || true
if grep '^<' gained; then
  echo "The lines above are no longer in the report. See $work/gained." >&2
  exit 1
fi
echo "The command line of $commit agrees on $(grep -c '"verdict"' released-command.report) verdicts."
