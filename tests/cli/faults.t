#!/bin/sh
test_description='the program is never harmed, and no loss is silent'
. "$(dirname "$0")/../lib.sh"
. "$SOURCE_DIR/tests/fake/standin.sh"

linux_is_at_least 5.9 && test_set_prereq CLOSE_RANGE

test_expect_success "SIGKILL: the status is the program's, and what was flushed is kept" '
    test_expect_code 137 record standin-app gpu 0 launch k 500 sync sleep 1000 signal 9 &&
    calls_are k 500 && json_is r.json ".complete == false" && samplers_end
'

test_expect_success 'a signal to curoof reaches the program, and the report is still written' '
    { curoof run -o signalled.curoof standin-app gpu 0 launch k 5 touch ready await never 2>err & } &&
    eventually test -e ready && kill -TERM $! && test_expect_code 143 wait $! &&
    test -s signalled.curoof/report.html && samplers_end
'

test_expect_success 'so does a real-time signal' '
    test_expect_code 9 record sh -c "trap \"exit 9\" 40; standin-app gpu 0 && kill -40 \$PPID &&
        for _ in \$(seq 300); do sleep 0.1; done"
'

unshare --pid --fork --mount-proc true 2>/dev/null && test_set_prereq PID_NAMESPACE
test_expect_success PID_NAMESPACE 'as PID 1 too' '
    test_expect_code 143 unshare --pid --fork --mount-proc curoof run -q --no-probe -o init.curoof \
        standin-app gpu 0 launch k 5 sync flushed exec sh -c "kill -TERM 1; exec sleep 9" &&
    curoof report init.curoof -o r.json && calls_are k 5
'

test_expect_success 'a killed bare preload leaves no sampler behind' '
    test_expect_code 137 env CUROOF_OUTPUT=killed.curoof LD_PRELOAD="$LIBRARY" standin-app gpu 0 signal 9 &&
    ls killed.curoof/*.samples && samplers_end
'

test_expect_success 'an unfinished kernel holds back only a few finished ones' '
    test_expect_code 137 record standin-app gpu 0 repeat 100 launch short 1 sleep 20 done \
        work 6e7 0 0 launch long 1 flushed signal 9 &&
    json_is r.json ".kernels[0].calls >= 84"
'

test_expect_success 'and a small part of a burst' '
    test_expect_code 137 record standin-app gpu 0 launch short 1000 sync work 6e7 0 0 launch long 1 flushed signal 9 &&
    json_is r.json ".kernels[0].calls >= 870"
'

test_expect_success 'the programs before and after an exec are both recorded' '
    record standin-app gpu 0 launch k 50 sync exec standin-app gpu 0 launch k 1 &&
    calls_are k 51 && json_is r.json .complete && samplers_end
'

test_expect_success 'a fork after CUDA has started records nothing twice' '
    record standin-app gpu 0 push a launch k 10 fork pop push b pop join launch k 10 pop sync &&
    calls_are k 20 && json_is r.json ".complete and (.processes | length == 1) and [.ranges[].name] == [\"a\"]"
'

test_expect_success 'a child that is forked while threads launch can exit' '
    record standin-app gpu 0 background one background two repeat 30 launch k 10 fork exit 0 join done &&
    calls_are k 300 && json_is r.json ".complete and (.processes | length == 1)" && test_must_be_empty err
'

test_expect_success 'exit while threads launch' '
    record standin-app gpu 0 launch main 10 background one background two sleep 100 &&
    calls_are main 10 && json_is r.json .complete && test_must_be_empty err
'

test_expect_success 'a reset, closed descriptors and a change of directory lose nothing' '
    record standin-app gpu 0 launch k 10 sync reset close-all cd / flushed gpu 0 threads 4 k 100 sync &&
    calls_are k 410 && json_is r.json ".complete and .devices[0].sampling.samples > 0"
'

test_expect_success 'a file that the program opens just as we write is left alone, and nothing is lost' '
    record --no-sample standin-app gpu 0 work 1000 0 0 background other launch k 10 close-at-write own launch k 5 sync &&
    calls_are k 15 && json_is r.json .complete && test_must_be_empty err
'

test_expect_success 'nor is anything while the program has no descriptor to spare' '
    for size in 1GB 100kB; do
        record --no-sample --max-size $size standin-app gpu 0 launch k 300 flushed descriptors 3 \
            repeat 3 launch k 300 flushed done descriptors 64 launch k 300 sync &&
        calls_are k 1500 && json_is r.json .complete && test_must_be_empty err || return 1
    done
'

test_expect_success 'unless it ends so, which is said' '
    record --no-sample standin-app gpu 0 launch k 10 sync flushed descriptors 3 launch k 5 sync _exit 0 &&
    has_lines 1 err && grep "recording stopped.*Too many open files" err &&
    calls_are k 10 && says "could no longer write" && says "on may be missing"
'

# The thread that samples stacks copies the descriptors before it closes its copies. A copy that is
# made later keeps a lock held after the program has closed it. On one CPU, a batch thread waits.
test_expect_success CLOSE_RANGE 'no descriptor is still to be copied when CUDA has started' '
    cpu=$(sed -n "s/^Cpus_allowed_list:[^0-9]*\([0-9]*\).*/\1/p" /proc/self/status) &&
    for _ in 1 2 3 4 5; do
        record --no-sample taskset -c "$cpu" chrt --batch 0 standin-app init say-threads-without 9 \
            >out 9</dev/null &&
        echo 1 >expected && test_cmp expected out || return 1
    done
'

test_expect_success 'a full disk stops the recording and not the program' '
    (ulimit -f 16 && CUROOF_QUIET=1 CUROOF_NO_SAMPLE=1 CUROOF_OUTPUT=full.curoof LD_PRELOAD=$LIBRARY \
        standin-app gpu 0 launch k 10 sync flushed repeat 2 launch k 5000 sleep 300 done say ran >out 2>err) &&
    grep ran out && has_lines 1 err && grep "recording stopped" err &&
    curoof report full.curoof -o r.json && json_is r.json ".complete == false and .kernels[0].calls >= 10"
'

test_expect_success 'dropped records and zero timestamps are counted' '
    record standin-app gpu 0 lose 3 0 launch k 10 lose 0 2 launch k 10 sync &&
    calls_are k 15 && json_is r.json ".lost.records + .lost.timestamps >= 5 and .lost.timestamps == 2"
'

test_expect_success 'dropped records are counted in a program that is then killed' '
    test_expect_code 137 record standin-app gpu 0 lose 3 0 launch k 10 sync flushed signal 9 &&
    calls_are k 7 && json_is r.json ".lost.records == 3 and .complete == false"
'

test_expect_success 'a CUPTI that is missing, or too new for the driver, is named' '
    STANDIN_CUDA=12040 record standin-app gpu 0 launch k 1 && says "supports only CUDA 12" &&
    CUROOF_CUPTI=/no/libcupti.so record standin-app gpu 0 launch k 1 && says CUROOF_CUPTI
'

test_expect_success 'calls that the driver lacks are passed over, but not all calls' '
    STANDIN_FAIL=cuptiEnableCallback:1:2 record standin-app gpu 0 launch k 1 &&
    says "cuptiEnableCallback failed with"
'

# The failure of these costs nothing; the first two are called only beside a guest.
harmless='EnableDomain|TimestampCallback|GetResultString|GetTimestamp|NumDropped|Deinitialize|Disable'
harmless="$harmless|GetGraph|CubinCrc|PCSamplingStop"
calls=$(grep -o 'X(cupti[A-Za-z]*)' "$SOURCE_DIR/src/gpu/cupti.h" | tr -d '()' | cut -c2-)

test_expect_success 'the calls were found in their header' '
    echo "$calls" | grep -x cuptiSubscribe
'

for call in $calls; do
    case $call in
    *RangeProfiler*) mode=--counters ;;
    *PCSampling* | *Cubin* | *CounterAvailability) mode=--lines ;;
    *Unified*) mode=--unified-memory ;;
    *) mode=--graphs=nodes ;;
    esac
    lines=1
    echo "$call" | grep -Eq "$harmless" && lines=0
    test_expect_success "$call fails: the program runs on, with $lines line of warning" '
        STANDIN_FAIL=$call record $mode standin-app gpu 0 launch k 20 sync sleep 5 say ran >out &&
        grep ran out && has_lines $lines err && json_is r.json ".processes | length == 1"
    '
done

test_done
