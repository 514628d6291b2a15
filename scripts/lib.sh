# shellcheck shell=bash
# What the test and lint scripts share. tests/README.md describes how a suite uses it.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
# Exit statuses of a suite that could not run. CI forgives only the second.
UNAVAILABLE=77
OPTIONAL=78

# Without these, some SDKs ask the cloud's metadata address whether they run on a virtual machine.
export COSMOS_DISABLE_IMDS_ACCESS=true COSMOS_DISABLE_IMDS=1

# skip REASON [STATUS]
skip() {
    echo "cannot run: $1"
    exit "${2:-$UNAVAILABLE}"
}

# skip_even_in_ci REASON
skip_even_in_ci() { skip "$1" "$OPTIONAL"; }

# need COMMAND...
need() {
    local tool
    for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

# fetch COMMAND...: runs a step that needs a package registry.
fetch() { "$@" || skip "'$*' failed; is the registry reachable?"; }

# python_env FOLDER: installs FOLDER/requirements.txt into FOLDER/.venv and puts it on the PATH.
python_env() {
    need python3
    if ! cmp -s "$1/requirements.txt" "$1/.venv/installed.txt"; then
        python3 -m venv --clear "$1/.venv" || skip "python3 has no venv module"
        fetch "$1/.venv/bin/pip" install --quiet --disable-pip-version-check -r "$1/requirements.txt"
        cp "$1/requirements.txt" "$1/.venv/installed.txt"
    fi
    PATH=$1/.venv/bin:$PATH
}

# node_env FOLDER: installs FOLDER/package-lock.json into FOLDER/node_modules.
node_env() {
    need node npm
    if ! cmp -s "$1/package-lock.json" "$1/node_modules/installed.json"; then
        fetch npm ci --prefix "$1" --no-audit --no-fund --loglevel error
        cp "$1/package-lock.json" "$1/node_modules/installed.json"
    fi
}

# Puts conda-forge's .NET on the PATH, if there is micromamba but no dotnet.
dotnet_env() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    # Otherwise a build leaves its servers running.
    export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
    if ! command -v dotnet >/dev/null && command -v micromamba >/dev/null; then
        export DOTNET_ROOT=$TARGET/dotnet/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
        [[ -x $DOTNET_ROOT/dotnet ]] ||
            fetch micromamba create --quiet --yes --prefix "$TARGET/dotnet" --channel conda-forge dotnet=8.0.408
        PATH=$DOTNET_ROOT:$PATH
    fi
}

# Sets COSMOLITE_BIN to a debug build, unless it is set already.
need_binary() {
    if [[ -z ${COSMOLITE_BIN:-} ]]; then
        need cargo
        # With --tests the features are those of `cargo test`, so the two share one build.
        cargo build --manifest-path "$ROOT/Cargo.toml" --locked --workspace --bins --tests
        export COSMOLITE_BIN=$TARGET/debug/cosmolite
    fi
}

# start_emulator [FLAG...]: serves on a free port until the script ends. Sets EMULATOR_URL, and
# EMULATOR_CERT to the file that clients must trust.
start_emulator() {
    need_binary
    emulator_folder=$(mktemp -d)
    mkfifo "$emulator_folder/output"
    "$COSMOLITE_BIN" --port 0 --cert-dir "$emulator_folder" "$@" >"$emulator_folder/output" &
    emulator_pid=$!
    trap 'kill "$emulator_pid" 2>/dev/null; rm -rf "$emulator_folder"' EXIT
    exec 3<"$emulator_folder/output"
    local line
    while read -r -t 30 -u 3 line; do
        if [[ $line =~ https://localhost:[0-9]+ ]]; then
            export EMULATOR_URL=${BASH_REMATCH[0]} EMULATOR_CERT=$emulator_folder/localhost.pem
            return
        fi
    done
    echo "the emulator did not start" >&2
    return 1
}

# Points the SDKs' credentials at the emulator that start_emulator started.
sign_in() {
    local variables
    variables=$("$COSMOLITE_BIN" env --shell sh --port "${EMULATOR_URL##*:}" --cert-dir "$emulator_folder")
    eval "$variables"
}

# counted PASSED FAILED SKIPPED COMMAND...: runs a test runner, ends with the line of totals, and
# returns the runner's status. The first three are regular expressions for its output: each match
# adds the first number in it, or 1 if it has none.
counted() {
    local patterns=("${@:1:3}") totals=() log pattern status=0
    log=$(mktemp)
    "${@:4}" 2>&1 | tee "$log" || status=$?
    for pattern in "${patterns[@]}"; do
        totals+=("$({ grep -aoE -e "$pattern" "$log" || true; } |
            awk '{ sum += match($0, /[0-9]+/) ? substr($0, RSTART, RLENGTH) : 1 } END { print sum + 0 }')")
    done
    rm "$log"
    printf '%d passed, %d failed, %d skipped\n' "${totals[@]}"
    return "$status"
}
