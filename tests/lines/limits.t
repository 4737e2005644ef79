#!/bin/sh
test_description='what --lines does when it cannot sample, or should not'
. "$(dirname "$0")/../lib.sh"
. "$SOURCE_DIR/tests/lines/standin.sh"

# still_traces CAUSE: with STANDIN_ settings in force, the run only lacks samples, and says why.
still_traces() {
    lines standin-app gpu 0 load "$CUBIN" launch waits 10 sync &&
        calls_are waits 10 &&
        samples_are 0 &&
        grep "$1" err &&
        has_lines 1 err &&
        json_is r.json "any(.caveats[]; .topic == \"no-lines\")"
}

test_expect_success 'options that cannot work are refused' '
    test_expect_code 2 curoof run --lines --counters true 2>err &&
    grep "record once with each" err &&
    test_expect_code 2 curoof run --lines --replay true &&
    test_expect_code 2 curoof run --lines-period 4096 true &&
    test_expect_code 2 curoof run --lines --lines-period 1000 true
'

test_expect_success 'the period can be chosen' '
    lines --lines-period 1024 standin-app gpu 0 load "$CUBIN" launch waits 1 &&
    turns_are "start 0 at 10, stop 0" &&
    json_is lines.json ".totals[0].period == 1024"
'

test_expect_success 'with no permission it traces, and says why' '
    with STANDIN_FAIL=cuptiPCSamplingEnable:35 still_traces NVreg_RestrictProfilingToAdminUsers &&
    with STANDIN_FAIL=cuptiPmSamplingGetCounterAvailability:35 still_traces NVreg_Restrict &&
    test ! -e pc-sampling.log
'

test_expect_success 'so it does after any other failure to start, and lets go of the GPU' '
    for call in GetNumStallReasons GetStallReasons SetConfigurationAttribute; do
        with STANDIN_FAIL=cuptiPCSampling$call still_traces "cuptiPCSampling$call failed" &&
        turns_are "stop 0" || return 1
    done &&
    with STANDIN_PC_REASONS=0 still_traces "no usable stall reasons" &&
    with STANDIN_CUPTI_VERSION=21 still_traces "older than CUDA 12.6"
'

test_expect_success 'a start that fails ends the trace, as it does in CUPTI, and the report says so' '
    with STANDIN_FAIL=cuptiPCSamplingStart:26 lines standin-app gpu 0 launch waits 10 say ran >out &&
    grep ran out &&
    says "cannot trace" &&
    json_is r.json ".complete == false"
'

test_expect_success 'a process waits its turn while another is taking the counters' '
    rm -f hanging &&
    { STANDIN_PC_HANG=cuptiPCSamplingEnable curoof run -q --lines --no-probe --no-report -o taking.curoof \
        standin-app touch taker gpu 0 launch waits 1 & } &&
    test_when_finished "kill -9 \$(cat taker); wait" &&
    eventually test -f hanging &&
    still_traces "a rank that shares the GPU"
'

test_expect_success 'a failure to read ends only the sampling' '
    with STANDIN_FAIL=cuptiPCSamplingGetData lines standin-app gpu 0 load "$CUBIN" flushed launch waits 10 sync &&
    calls_are waits 10 &&
    says "cuptiPCSamplingGetData failed" &&
    turns_are "start 0 at 16, stop 0"
'

test_expect_success 'after an overflow it starts again, more coarsely' '
    rm -f pc-sampling.log &&
    { lines --no-sample standin-app gpu 0 load "$CUBIN" launch overflow 1 background waits await restarted flushed & } &&
    test_when_finished "touch restarted; wait" &&
    eventually grep -q "at 18" pc-sampling.log &&
    touch restarted &&
    wait $! &&
    turns_are "start 0 at 16, stop 0, start 0 at 18, stop 0" &&
    json_is lines.json ".totals[0] | .overflows == 1 and .period == 0 and .samples > 0"
'

test_expect_success 'if CUPTI never stops, the program still ends and the trace is whole' '
    with STANDIN_PC_HANG=cuptiPCSamplingStop lines standin-app gpu 0 load "$CUBIN" launch waits 10 sync &&
    calls_are waits 10 &&
    samples_are 1000 &&
    says "did not stop sampling in time"
'

test_expect_success 'if it never answers a reading, the program can still destroy its context' '
    rm -f hanging &&
    test_expect_code 137 env STANDIN_PC_HANG=cuptiPCSamplingGetData \
        curoof run -q --lines --no-probe --no-report -o hung.curoof \
        standin-app gpu 0 load "$CUBIN" launch waits 1 await hanging reset say survived signal 9 >out &&
    grep survived out
'

test_expect_success 'sampling starts at a replay, and never in a capture' '
    lines standin-app gpu 0 load "$CUBIN" capture launch waits 2 end-capture &&
    test ! -e pc-sampling.log &&
    lines standin-app gpu 0 load "$CUBIN" capture launch waits 2 end-capture replay sync &&
    calls_are waits 2 &&
    turns_are "start 0 at 16, stop 0" &&
    json_is r.json ".kernels[0].pc_samples.missing == \"graph\""
'

test_expect_success 'only what is recorded is sampled' '
    lines --profile-from-start=off standin-app gpu 0 load "$CUBIN" launch waits 1 \
        repeat 2 profiler-start launch waits 2 sync profiler-stop launch waits 10 done &&
    samples_are 400 &&
    turns_are "start 0 at 16, stop 0, start 0 at 16, stop 0"
'

test_expect_success 'code that was loaded while paused has its lines' '
    lines --profile-from-start=off standin-app gpu 0 load "$CUBIN" profiler-start launch waits 1 &&
    json_is lines.json ".samples[0].frames | length > 0"
'

turned() {
    test "$(grep -c start pc-sampling.log)" = 2
}

test_expect_success 'curoof stop and start end and begin a turn amid launches' '
    rm -f pc-sampling.log &&
    { lines --no-sample standin-app gpu 0 load "$CUBIN" background waits await over & } &&
    test_when_finished "touch over; wait" &&
    eventually grep -qs start pc-sampling.log &&
    curoof stop r.curoof &&
    eventually grep -q stop pc-sampling.log &&
    curoof start r.curoof &&
    eventually turned &&
    touch over &&
    wait $! &&
    turns_are "start 0 at 16, stop 0, start 0 at 16, stop 0"
'

test_expect_success 'a start does not wait long for a kernel that keeps running' '
    lines --profile-from-start=off standin-app gpu 0 load "$CUBIN" work 600000000 0 0 launch inlined 1 \
        work 10 0 0 profiler-start launch waits 1 profiler-stop &&
    test ! -e pc-sampling.log &&
    says "only while no kernel runs"
'

test_expect_success 'a second context on a GPU gets its turn when the first is idle' '
    rm -f pc-sampling.log &&
    { lines --no-sample standin-app gpu 0 load "$CUBIN" launch inlined 1 other-context background waits await turned flushed & } &&
    test_when_finished "touch turned; wait" &&
    eventually turned &&
    touch turned &&
    wait $! &&
    json_is lines.json "[.samples[].kernel] | sort == [\"inlined\", \"waits\"]" &&
    says "several contexts on one GPU"
'

test_expect_success 'of two processes on a GPU, the second samples when the first has ended' '
    write_script pair <<-EOF &&
	standin-app gpu 0 load "$CUBIN" launch inlined 1 touch holds await refused &
	standin-app await holds gpu 0 load "$CUBIN" launch waits 1 touch refused background waits await sampled flushed
	EOF
    rm -f pc-sampling.log &&
    { lines --no-sample ./pair & } &&
    test_when_finished "touch holds refused sampled; wait" &&
    eventually test -f refused &&
    eventually turned &&
    touch sampled &&
    wait $! &&
    json_is lines.json "[.samples[].kernel] | sort == [\"inlined\", \"waits\"]" &&
    says "a rank that shares the GPU"
'

test_expect_success "it pauses for the program's own profiler" '
    lines standin-app gpu 0 load "$CUBIN" launch waits 1 guest start launch waits 10 sync guest stop guest flush \
        guest say launch waits 2 >out &&
    grep "^10 kernels" out &&
    samples_are 300
'

test_expect_success 'and gives way to one that samples too' '
    lines standin-app gpu 0 load "$CUBIN" launch waits 1 guest sample-pcs launch waits 10 >out &&
    test_must_be_empty out &&
    samples_are 100 &&
    says "own profiler samples"
'

test_done
