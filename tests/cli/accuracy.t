#!/bin/sh
test_description='Sampled and counted figures against the truth, on real recordings'
. "$(dirname "$0")/../lib.sh"


# holds RECORDING CHECK...: the checks of tests/gpu/check_known.py.
holds() {
    name=$DATA/v1/known/$1
    shift
    curoof report "$name.curoof" --format json >report.json &&
        python3 -B "$SOURCE_DIR/tests/gpu/check_known.py" "$name.truth.json" report.json "$@"
}

while read -r name checks; do
    test_expect_success PYTHON "$name: $checks" "holds $name $checks"
done <<'END'
direct calls alone binding sound units
graph calls alone binding sound units
graph-in-step calls alone binding sound units
sizes calls alone binding sound
periodic calls alone sound units
tiny calls alone sound units
streams calls alone sound
shared calls shared sound units
ranks contended sound
once calls unresolved
once-long calls unresolved
direct-counted calls counted
sizes-counted calls counted
once-replay calls once
END

test_expect_success PYTHON 'the checks fail on a wrong truth' '
    curoof report "$DATA/v1/known/periodic.curoof" --format json >report.json &&
    jq ".kernels[0].dram_read_bytes *= 2" "$DATA/v1/known/periodic.truth.json" >wrong.json &&
    test_expect_code 1 python3 -B "$SOURCE_DIR/tests/gpu/check_known.py" wrong.json report.json \
        sound >out &&
    grep "^FAILED sound: read_large" out
'

test_expect_success PYTHON 'a launch that spans 8 samples is sampled as counted; one of fewer is not' '
    curoof report "$DATA/v1/known/once-replay.curoof" --format json >counted.json &&
    curoof report "$DATA/v1/known/once-long.curoof" --format json >long.json &&
    curoof report "$DATA/v1/known/once.curoof" --format json >brief.json &&
    python3 -B "$SOURCE_DIR/tests/gpu/check_known.py" counted.json long.json transpose &&
    test_expect_code 1 python3 -B "$SOURCE_DIR/tests/gpu/check_known.py" counted.json brief.json \
        transpose >out &&
    grep "^FAILED transpose: l2_bytes: no value" out
'

test_expect_success PYTHON 'GPT-2: sampled figures agree with counted ones' '
    curoof report "$DATA/v1/gpt2.curoof" --format json >sampled.json &&
    curoof report "$DATA/v1/counted.curoof" --format json >counted.json &&
    python3 -B "$SOURCE_DIR/tests/gpu/check_gpt2.py" sampled.json counted.json
'

test_done
