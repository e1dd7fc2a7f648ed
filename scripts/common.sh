# shellcheck shell=bash
# Sourced by the other scripts: goes to the root of the checkout and defines what they share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034 # for the scripts that source this
tools=$(realpath -m "${CLSCOPE_TEST_TOOLS:-.test-tools}")

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        die "there is no sudo here. Run this as root, then try again: $*"
    fi
}

# Installs those of the Debian packages named that are missing.
apt_install() {
    local package missing=()
    have apt-get || die "this needs Debian or Ubuntu. Elsewhere, install the equivalents of: $*"
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# The value of a setting that all packages share.
workspace() { sed -n "s/^$1 = \"\(.*\)\"$/\1/p" Cargo.toml; }

need_rust() {
    local least found
    least=$(workspace rust-version)
    # rustup changes PATH only for shells that start after it.
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    have cargo || die "cargo was not found. Install Rust with rustup, then try again."
    # An older cargo, such as Debian's own, would only say that it cannot parse Cargo.toml.
    found=$(cargo --version | cut -d' ' -f2)
    printf '%s\n' "$least" "$found" | sort --check=quiet --version-sort ||
        die "clscope needs Rust $least or newer, and this is $found. Install it with rustup, then try again."
}
