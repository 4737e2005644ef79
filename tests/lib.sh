# shellcheck shell=sh
# Sourced by every shell test, after it sets test_description. A test runs in an empty folder,
# with curoof on PATH. BUILD_DIR names the build tree; by hand, it defaults to build/obj.
# Prerequisites: CUDA and SQLITE (the build has them), GNUPLOT, PYTHON, and SANITIZED (by ASan).
SOURCE_DIR=${SOURCE_DIR:-$(cd "$(dirname "$0")/../.." && pwd)}
BUILD_DIR=${BUILD_DIR:-$SOURCE_DIR/build/obj}
DATA=$SOURCE_DIR/tests/data
export SOURCE_DIR BUILD_DIR DATA
PATH=$BUILD_DIR:$PATH

SHARNESS=${SHARNESS:-/usr/share/sharness/sharness.sh}
if ! test -f "$SHARNESS" || ! command -v jq >/dev/null; then
    echo "1..0 # SKIP the shell tests need sharness and jq"
    exit 0
fi

# Without this, sharness leaves a folder of results wherever it was started.
export HARNESS_ACTIVE=1
scratch_root=$(mktemp -d "${TMPDIR:-/tmp}/curoof-test.XXXXXX")
set -- --chain-lint --root="$scratch_root" "$@"
# shellcheck source=/dev/null
. "$SHARNESS"
# shellcheck disable=SC2034 # sharness removes this folder if every test passes.
remove_trash=$scratch_root
export CUROOF_CACHE="$PWD/cache"
unset COLUMNS

# Under make, what the tests print goes to their logs.
test -z "${TEST_LOG_OUTPUT:-}" || exec 3>&2 4>&2

grep -q '^#define HAVE_CUDA ' "$BUILD_DIR/config.h" && test_set_prereq CUDA
grep -q '^#define HAVE_SQLITE ' "$BUILD_DIR/config.h" && test_set_prereq SQLITE
grep -q '^CFLAGS = .*-fsanitize=address' "$BUILD_DIR/Makefile" && test_set_prereq SANITIZED
command -v gnuplot >/dev/null && test_set_prereq GNUPLOT
command -v python3 >/dev/null && test_set_prereq PYTHON
command -v sqlite3 >/dev/null && test_have_prereq SQLITE && test_set_prereq QUERY

# linux_is_at_least VERSION
linux_is_at_least() {
    printf '%s\n' "$1" "$(uname -r)" | sort -V -C
}

# json_is FILE FILTER: the jq filter must be true of the file.
json_is() {
    if ! test -s "$1" || ! jq -e "$2" "$1" >/dev/null; then
        echo "not true of $1: $2" >&2
        return 1
    fi
}

# plot_shows SVG FILTER: the jq filter must be true of what read_plot.py reads in a roofline.
plot_shows() {
    python3 "$SOURCE_DIR/tests/cli/read_plot.py" "$1" >"$1.json" &&
        json_is "$1.json" "def near(\$v): . / \$v - 1 | fabs < 0.005;
            def at(\$x; \$y): (.x | near(\$x)) and (.y | near(\$y)); $2"
}

# has_lines COUNT FILE
has_lines() {
    if test "$(wc -l <"$2")" != "$1"; then
        echo "$2 does not have $1 lines:" >&2
        cat "$2" >&2
        return 1
    fi
}

# query_is DATABASE QUERY ROWS, with the rows joined by spaces.
query_is() {
    sqlite3 "$1" "$2" >rows &&
        echo "$3" >expected &&
        paste -s -d " " rows >actual &&
        test_cmp expected actual
}

# write_script FILE: makes a shell script of standard input.
write_script() {
    { echo '#!/bin/sh' && cat; } >"$1" && chmod +x "$1"
}
