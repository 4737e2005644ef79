#!/bin/sh
test_description='planted stalls get their cause, function and line'
. "$(dirname "$0")/../lib.sh"
. "$SOURCE_DIR/tests/fake/standin.sh"

PYTHONS=${PYTHONS:-$SOURCE_DIR/build/pythons}
HERE=$(cd "$SOURCE_DIR/tests/stacks" && pwd)
RUNNING=1 # a state, as print_stacks gives it
PATH=$BUILD_DIR/tests/stacks:$PATH
LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$BUILD_DIR/tests/stacks
export PYTHONDONTWRITEBYTECODE=1 ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"
test -r /proc/self/syscall && test_set_prereq STATES
test_have_prereq STATES && test "$(uname -m)" = x86_64 && test -x "$BUILD_DIR/curoof-symbols" &&
    grep -q '^#define HAVE_LIBUNWIND ' "$BUILD_DIR/config.h" && test_set_prereq NATIVE
linux_is_at_least 5.10 && test_set_prereq TIMERS

# stalls SOURCE PROGRAM...: the program says in took.json how long its stalls took.
stalls() {
    source=$HERE/$1
    shift
    record --no-sample "$@" >took.json
}

# is_given STALL CAUSE [LEAST]: the line with that comment has the stall's time to within 15%, or at
# least that part of it.
is_given() {
    line=$(grep -n -E "(/\* $1 \*/|# $1)\$" "$source" | cut -d : -f 1) &&
        at="select(.function == \"$1\" and .line == $line and .file == \"$source\")" &&
        json_is r.json "any(.steps[].idle[] | $at; .cause == \"$2\")" &&
        json_is r.json "([.lines[] | $at | .idle_ns] | add) / $(jq ".$1" took.json) |
            . > ${3:-0.85} and . < 1.15"
}

# On a busy machine, the sampling thread can be kept from running for a whole stall.
retry() {
    for _ in 1 2 3 4 5 6 7 8; do
        "$1" && return 0
    done
    return 1
}

python_stalls() {
    stalls stalls.py "$python" "$HERE/stalls.py" sleep compute load collect &&
        is_given sleep sleep && is_given compute host_code && is_given load dataloader &&
        is_given collect garbage_collection
}

for version in 3.9 3.10 3.11 3.12 3.13 3.14; do
    python=$PYTHONS/py$version/bin/python
    HAS=PYTHON_$(echo $version | tr . _)
    test -x "$python" && test_set_prereq "$HAS"

    test_expect_success "$HAS,STATES" "$version: sleep, host code, a DataLoader and garbage" '
        retry python_stalls
    '

    test_expect_success "$HAS" "$version: frames that vanish while they are read" '
        stalls stalls.py "$python" "$HERE/stalls.py" churn &&
        print_stacks --samples r.curoof | cut -d " " -f 4- | tr ";" "\n" | sort -u >frames &&
        grep ":churn$" frames &&
        ! grep -Ev "^(/.*\.py|<churn>|<frozen .*>):[0-9]+:[A-Za-z_<>.]+$" frames
    '
done

test_expect_success PYTHON_3_12 'with --no-context, a stall is host code with no line' '
    record --no-sample --no-context "$PYTHONS/py3.12/bin/python" "$HERE/stalls.py" sleep >took.json &&
    json_is r.json ".steps[0].idle[0] | .cause == \"host_code\" and .line == null and .ns > 17e6" &&
    print_stacks --samples r.curoof >samples &&
    test_must_be_empty samples
'

waiting() {
    stalls stalls.cc ./app doze block && is_given doze sleep && is_given block blocked
}

# A thread is caught only if a tick finds it running, which is rare where many share a core.
running() {
    stalls stalls.cc ./app doze compute && is_given compute host_code 0.3
}

running_in_a_large_frame() {
    stalls stalls.cc ./app doze large_frame && is_given large_frame host_code 0.3
}

running_in_a_huge_frame() {
    stalls stalls.cc ./app doze huge_frame &&
        print_stacks --samples r.curoof | cut -d " " -f 3- >samples &&
        grep -q "^$RUNNING $PWD/app+" samples
}

for flags in -O0 -O2; do
    test_expect_success NATIVE "C++ with $flags: sleep, and a blocked call" '
        c++ -g $flags "$HERE/stalls.cc" -o app -pthread -L"$BUILD_DIR/tests/stacks" -lcudart \
            -Wl,--allow-shlib-undefined &&
        retry waiting
    '

    test_expect_success NATIVE,TIMERS "C++ with $flags: host code" '
        retry running
    '

    test_expect_success NATIVE,TIMERS "C++ with $flags: a library's large frames hide no line" '
        retry running_in_a_large_frame
    '

    test_expect_success NATIVE,TIMERS "C++ with $flags: a sample ends where its copy of the stack does" '
        retry running_in_a_huge_frame &&
        ! grep "^$RUNNING +0" samples
    '
done

test_expect_success NATIVE 'no system call is cut short' '
    stalls stalls.cc ./app flicker &&
    json_is r.json "any(.lines[]; .function == \"flicker\" and .idle_ns > 0)"
'

test_expect_success NATIVE 'a program that handles the signal never gets it' '
    stalls stalls.cc ./app own_signal compute &&
    json_is r.json "all(.lines[]; .function != \"compute\")"
'

test_expect_success NATIVE 'the program never sees the handler, with or without the preload' '
    stalls stalls.cc ./app compute default_signal &&
    stalls stalls.cc env -u LD_PRELOAD ./app compute default_signal
'

test_expect_success NATIVE 'with no usable libunwind, a stall keeps its cause, and the report says so' '
    mkdir -p hollow && cc -shared -x c /dev/null -o hollow/libunwind-x86_64.so.8 &&
    stalls stalls.cc env LD_LIBRARY_PATH="$PWD/hollow:$LD_LIBRARY_PATH" ./app doze &&
    json_is r.json "any(.steps[].idle[]; .cause == \"sleep\" and .line == null)" &&
    says libunwind
'

test_done
