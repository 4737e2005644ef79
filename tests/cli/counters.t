#!/bin/sh
test_description='--counters, on the stand-in'
. "$(dirname "$0")/../lib.sh"
. "$SOURCE_DIR/tests/fake/standin.sh"

# counted_are NAMES: just these kernels, a JSON list, have counted FLOPs.
counted_are() {
    json_is r.json "[.kernels[] | select(.flops.fp32.source == \"counted\") | .name] | sort == $1"
}

test_expect_success 'groups join by site, and tensor groups go only to tensor kernels' '
    record --counters standin-app gpu 0 work 50 1e8 3e6 launch plain 1 work 20 2e6 0 tensor 8e9 launch gemm 1 \
        repeat 40 launch plain 1 launch gemm 1 done sync && test_must_be_empty err &&
    json_is r.json ".kernels[0] | .calls == 41 and .mean_ns == 50000 and .dram_bytes.value == 1e8 and
        .flops.fp32.value == 6e6 and .flops.tensor_bf16.value == 0 and .timed_calls >= 37" &&
    json_is r.json ".kernels[1].flops | .tensor_bf16.value == 8e9 and .tensor_fp8.value == 0" &&
    json_is r.json ".lost.records == 0 and .lost.timestamps == 0 and .devices[0].time.tool_ns > 0"
'

# The first two launches follow no other, and so have keys of their own.
test_expect_success 'a kernel with no matrix instruction needs only three groups' '
    record --counters standin-app gpu 0 work 50 1e8 3e6 launch plain 40 sync &&
    json_is r.json ".kernels[0] | .flops.tensor_bf16.value == 0 and .calls - .timed_calls == 2 + 3"
'

test_expect_success 'two sizes on one grid give two right points' '
    record --counters standin-app gpu 0 work 50 1e8 3e6 repeat 40 size 1 launch k 1 size 3 launch k 1 done sync &&
    json_is r.json "[.kernels[0].sites[] | [.dram_bytes.value, .flops.fp32.value]] | sort == [[1e8, 6e6], [3e8, 18e6]]"
'

test_expect_success 'launches that all differ are never joined into one point' '
    record --counters standin-app gpu 0 work 5 1e6 1e6 repeat 60 grow launch k 1 done sync &&
    json_is r.json ".kernels[0].timed_calls > 45 and all(.kernels[0].sites[];
        .dram_bytes == null or .flops.fp32 == null or .flops.fp32.value == 2 * .dram_bytes.value)"
'

test_expect_success 'every phase of a program gets every group' '
    record --counters=full standin-app gpu 0 work 5 1e6 1e6 $(seq -f "launch phase%g 20" 13) sync &&
    json_is r.json "(.kernels | length == 13) and all(.kernels[].sites[0].counters;
        .fp32_fma == 1e6 and .load_bytes_per_sector == 32 and .stall_not_selected == 0)"
'

test_expect_success 'the counters are given back once all is counted, and taken again for a late kernel' '
    record --counters standin-app gpu 0 work 5 1e6 1e6 launch early 1 say-counters launch early 30 \
        sync sleep 2100 launch early 200 say-counters launch late 30 sync >out &&
    printf "held\nfree\n" >expected && test_cmp expected out && counted_are "[\"early\", \"late\"]"
'

test_expect_success 'a kernel launched once keeps what it got, and --replay gets the rest' '
    record --counters standin-app gpu 0 work 50 1e8 3e6 launch once 1 sync &&
    json_is r.json "(.kernels[0] | .dram_bytes.value == 1e8 and .flops.fp32 == null) and
        any(.caveats[]; .command // \"\" | contains(\"--replay\"))" &&
    record --replay standin-app gpu 0 work 50 1e8 3e6 launch once 1 sync &&
    json_is r.json ".kernels[0] | .calls == 1 and .total_ns == 50000 and .flops.fp32.value == 6e6"
'

loop='gpu 0 work 5 1e6 1e6 repeat 20 launch _Z5alphaIfEvv 1 push inner launch beta 1 pop done sync'

test_expect_success '--kernel, --exclude, --range and --skip choose' '
    record --counters --kernel "alpha<float>" standin-app $loop && counted_are "[\"void alpha<float>()\"]" &&
    record --counters --exclude ^_Z5 standin-app $loop && counted_are "[\"beta\"]" &&
    record --counters --range inner standin-app $loop && counted_are "[\"beta\"]" &&
    record --counters --skip 39 standin-app $loop && json_is r.json "[.kernels[].timed_calls] | add == 39"
'

test_expect_success 'ending a range twice, or one that was never started, does not upset --range' '
    record --counters --range inner standin-app gpu 0 start inner end-elsewhere end-elsewhere \
        push inner end -1 end 0 end 1e15 work 5 1e6 1e6 launch inside 20 pop launch outside 20 sync &&
    counted_are "[\"inside\"]" && json_is r.json "[.ranges[].launches] | add == 20"
'

test_expect_success 'counting goes on after a capture that ends with a stream that has not joined it' '
    record --counters standin-app gpu 0 work 5 1e6 1e6 capture launch node 1 end-unjoined launch plain 9 sync &&
    counted_are "[\"plain\"]"
'

test_expect_success 'collectives, captures and graphs are never counted, and the report says so' '
    record --counters standin-app gpu 0 work 5 1e6 1e6 launch plain 9 capture launch node 3 end-capture \
        repeat 9 replay done needs-peer launch ncclDevKernel_AllReduce 9 launch nvshmemi_barrier 9 sync &&
    counted_are "[\"plain\"]" && test_must_be_empty err && calls_are node 27 &&
    json_is r.json "any(.caveats[]; .text | test(\"ncclDevKernel\")) and any(.caveats[]; .text | test(\"graph\"))"
'

test_expect_success 'a counted launch that hangs is named, with the flag that avoids it' '
    record --counters standin-app gpu 0 needs-peer launch spin_on_flag 1 &&
    grep -e "spin_on_flag has not returned.*--exclude" err
'

test_expect_success 'several threads and several GPUs' '
    STANDIN_GPUS=2 record --counters standin-app work 5 1e6 1e6 gpu 0 threads 4 a 200 gpu 1 threads 4 b 200 \
        sync reset gpu 1 launch c 9 sync &&
    counted_are "[\"a\", \"b\", \"c\"]" && calls_are a 800 && calls_are b 800
'

test_expect_success 'a metric that the chip lacks is named, and is unknown rather than 0' '
    STANDIN_LACKS=op_dfma record --counters standin-app $loop && has_lines 1 err && grep op_dfma err &&
    json_is r.json ".kernels[0].flops | .fp64 == null and .fp32.value == 2e6"
'

test_expect_success 'so are counts from code that CUPTI did not patch' '
    STANDIN_UNPATCHED=1 record --counters standin-app gpu 0 work 50 1e3 3e6 launch k 40 sync &&
    json_is r.json ".kernels[0] | .flops.fp32 == null and .dram_bytes.value == 1e3" &&
    says "Some or all counters are missing" && ! says "too few times" &&
    json_is r.json ".kernels[0].sites[0].missing == \"not-counted\""
'

test_expect_success 'a CUPTI that makes no ranges still counts FLOPs, and says what it cannot do' '
    for launches in $(seq 8) 40; do
        STANDIN_NO_AUTO_RANGES=1 record --counters standin-app gpu 0 work 50 1e8 3e6 launch k $launches sync &&
        test_must_be_empty err && calls_are k $launches && json_is r.json .complete || return 1
    done &&
    json_is r.json ".kernels[0] | .flops.fp32.value == 6e6 and .mean_ns == 50000" &&
    STANDIN_NO_AUTO_RANGES=1 record --replay standin-app $loop && has_lines 1 err && says CUROOF_CUPTI
'

test_expect_success 'with no permission or busy counters, it traces and says why' '
    STANDIN_FAIL=cuptiRangeProfilerEnable:35 record --counters standin-app $loop &&
    has_lines 1 err && grep SYS_ADMIN err && calls_are beta 20 &&
    STANDIN_FAIL=cuptiRangeProfilerStart:26:1 record --counters standin-app $loop &&
    has_lines 1 err && grep dcgmi err && calls_are beta 20
'

test_expect_success 'two kernels that follow only themselves do not share a key' '
    record --replay standin-app gpu 0 work 5 1e6 1e6 threads 1 a 2 threads 1 b 2 sync &&
    json_is r.json "[.kernels[].sites[].counted_calls] == [2, 2]"
'

test_expect_success 'on a real H100, an empty kernel neither varies nor is bound by L2' '
    curoof report "$DATA/v1/known/empty-counted.curoof" --kernel early -o r.json &&
    json_is r.json ".kernels[0] | .bound != \"l2\" and .l2_bytes.limit == \"at_most\" and
        .flops.fp32.value == 0 and all(.sites[]; .varying | not)" &&
    curoof report "$DATA/v1/known/empty-counted.curoof" --kernel late -o r.json &&
    json_is r.json ".kernels[0] | .bound == \"latency\" and .roof != \"l2\" and
        .fractions.l2.value > 0.3"
'

test_done
