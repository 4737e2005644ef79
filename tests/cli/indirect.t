#!/bin/sh
test_description='device launches, early starts and mapped memory, on real recordings'
. "$(dirname "$0")/../lib.sh"

RECORDINGS=$DATA/v1/indirect

# holds NAME FILTER: true of its report, where $truth is what the program printed.
holds() {
    curoof report "$RECORDINGS/$1.curoof" --format json >r.json &&
        json_is r.json "$(cat "$RECORDINGS/$1.truth.json" 2>/dev/null || echo null) as \$truth |
            def kernel(\$name): .kernels[] | select(.name == \$name);
            def near(\$wanted; \$share): (. / \$wanted - 1 | fabs) < \$share;
            def reads_all(\$name): kernel(\$name) |
                .dram_read_bytes.value * .calls | near(\$truth.bytes * \$truth.rounds; 0.05);
            def is_busy: .devices[0].time | .idle_ns + .off_ns < 0.03 * .kernel_ns;
            def rules: [.findings[].rule] - [\"at-roof\"];
            $2"
}

test_expect_success 'a parent has the bytes and the time of its children, and says so' '
    for pair in child:start_child child-unmarked:start_child tail:start_tail \
        device-graph:start_graph; do
        holds "${pair%:*}" "reads_all(\"${pair#*:}\") and is_busy and rules == [] and
            (kernel(\"${pair#*:}\") | .bound == \"dram\" and .sites[0].launches_kernels) and
            any(.caveats[]; .topic == \"device-launches\")" || return 1
    done
'

test_expect_success 'one child that nothing waited for does not skew the fit of the others' '
    holds tail-unawaited ".complete and reads_all(\"start_tail\") and kernel(\"start_tail\").min_ns > 130000"
'

test_expect_success 'under --counters too, where only its counts show that it is a parent' '
    holds child-counted "reads_all(\"start_child\") and is_busy and
        (kernel(\"start_child\") | .roof_fraction | .source == \"counted\" and .value < 1) and
        [.caveats[] | select(.level != \"info\") | .topic] == [\"device-launches\"]"
'

test_expect_success 'the summary in the terminal says so too' '
    curoof report "$RECORDINGS/child.curoof" >summary &&
    grep "start_child includes the time and work" summary
'

test_expect_success 'the GPU is busy without samples too, and in whole graphs' '
    holds child-no-sample "is_busy and rules == []" &&
    holds whole-graph "is_busy and rules == []"
'

test_expect_success 'a child is found although the launch of its parent returned late' '
    holds child-once ".kernel_ns > 0.95 * 1e9 * \$truth.bytes / .devices[0].ceilings.dram_read.value"
'

test_expect_success 'a parent ends with the wait for it, and the nap that follows is idle' '
    holds child-awaited "reads_all(\"start_child\") and rules == [\"gpu-idle\"] and
        .devices[0].time.idle_ns > 300e3 * (\$truth.rounds - 1)"
'

test_expect_success 'waits for an event or a host function are not children' '
    holds event-wait "kernel(\"tick\").max_ns < 1e4" &&
    holds host-function "kernel(\"tick\").max_ns < 1e4 and rules == [\"gpu-idle\"]"
'

test_expect_success 'the kernels of a conditional node are counted, and none is called missing' '
    holds loop "reads_all(\"sweep\") and kernel(\"sweep\").calls == 4 * \$truth.rounds and
        all(.caveats[]; .level != \"error\")"
'

test_expect_success 'a dependent launch is not charged its wait, in a stream or in a graph' '
    for name in dependent dependent-graph; do
        holds $name "reads_all(\"producer\") and kernel(\"producer\").bound == \"dram\" and
            kernel(\"consumer\").time_share < 0.02 and rules == []" || return 1
    done
'

test_expect_success 'the branches of a graph keep their time' '
    holds branches-no-sample "kernel(\"spin\").min_ns >= \$truth.spin_ns"
'

test_expect_success 'the timelines show when it really began' '
    curoof export "$RECORDINGS/dependent.curoof" -o trace.json &&
    json_is trace.json "[.traceEvents[] | select(.name == \"consumer\" and .dur > 100 and
        .args.waited_ns > 1e5)] | length >= 299" &&
    curoof report "$RECORDINGS/dependent.curoof" -o page.html &&
    grep -q "Started early" page.html
'

test_expect_success SQLITE 'and so does the database' '
    curoof export "$RECORDINGS/dependent.curoof" -o d.sqlite &&
    query_is d.sqlite "SELECT count(*) >= 299 FROM kernels
        WHERE waited_ns > 1e5 AND duration_ns - waited_ns BETWEEN 0 AND 1e4" 1
'

test_expect_success 'the virtual-memory calls are timed and named, and their memory is counted' '
    holds mapping "([.host_calls[] | select(.name | test(\"^cuMem(Create|Map|SetAccess|Unmap|Release)\")) |
            .total_ns] | add | near(\$truth.host_ns; 0.2)) and
        (.devices[0].peak_memory_bytes | near(\$truth.peak_bytes; 0.01)) and
        rules == [\"gpu-idle\"] and (.findings[0].evidence | contains(\"cuMemSetAccess\"))"
'

test_expect_success 'a call is not charged the start of the sampler' '
    holds mapping "([.host_calls[].total_ns] | add) + .devices[0].time.tool_ns < .wall_ns"
'

test_done
