# What the tests in this folder share. Sourcing it enters a new folder, $scratch, which the test must remove.
# shellcheck shell=bash

scratch=$(mktemp --directory)
cd "$scratch" || exit

fail() {
    echo "Failed: $*" >&2
    exit 1
}

# has FILE PATTERN
has() {
    grep --quiet --no-messages --extended-regexp -- "$2" "$1"
}

expect() {
    "$@" || fail "$*"
}
