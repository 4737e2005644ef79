#!/bin/sh
test_description='the adapter, in real PyTorch on the CPU with the stand-in driver'
. "$(dirname "$0")/../lib.sh"
. "$SOURCE_DIR/tests/fake/standin.sh"

PYTORCHES=${PYTORCHES:-$SOURCE_DIR/build/pytorch}
SCENES=$(cd "$SOURCE_DIR/tests/torch" && pwd)/scenes.py
export PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1 PYTHONWARNINGS=ignore
SQ=\'

trace() {
    curoof run --force --no-probe --no-report --no-sample -o r.curoof "$@" >out 2>err
    traced_status=$?
    cat err >&2
    list_callers
    return $traced_status
}

# Writes a line for each launch: the named lines of scenes.py, scopes, nodes, operators and their
# arguments. Every tensor here is on the host, so that is left out.
list_callers() {
    "$BUILD_DIR/tests/torch/callers" r.curoof | jq -r --rawfile source "$SCENES" '
        ($source | split("\n")) as $lines | map(
            if .frame then
                select(.file | endswith("scenes.py")) | $lines[.line - 1] | split("  # ")[1] // empty |
                    "<\(.)>"
            else
                (.scope // .backward // .operator // empty) + (.arguments // "" | tostring) |
                    select(startswith("Python") | not)
            end) | join(" > ")' | sed "s/,\"host\":true//g; s/\"type\"://g; s/\"//g" >callers
}

# launched: each line of stdin is a launch's caller, in which * stands for anything.
launched() {
    while read -r wanted; do
        pattern=$(printf '%s\n' "$wanted" | sed 's/[].[]/\\&/g; s/\*/.*/g')
        grep -qx "$pattern" callers || { echo "no launch by $wanted in:" && cat callers && return 1; }
    done
}

# interval_is NS WORD...: of the samples of `curoof run WORD...`.
interval_is() {
    wanted_ns=$1 && shift &&
        curoof run -q --force --no-probe --no-report -o sampled.curoof "$@" >/dev/null &&
        curoof report sampled.curoof -o sampled.json &&
        json_is sampled.json ".devices[0].sampling.interval_ns == $wanted_ns"
}

for version in ${PYTORCH_VERSIONS:-2.8 2.14}; do
    python=$PYTORCHES/torch$version/bin/python
    HAS=PYTORCH_$(echo "$version" | tr . _)
    # ASan would load the system's libstdc++ before PyTorch's own.
    test -x "$python" && ! test_have_prereq SANITIZED && test_set_prereq "$HAS"

    test_expect_success "$HAS" "$version: the first run builds it, and the program sees no child" '
        "$python" "$SCENES" children own_profiler >expected &&
        trace "$python" "$SCENES" children own_profiler shapes odd_tensors backward other_thread \
            given_gradient generated unended_scope &&
        grep -c "compiling the adapter" err | grep -x 1 &&
        head -n 3 out >actual &&
        test_cmp expected actual &&
        grep "^no child; 0 signals" actual
    '

    test_expect_success "$HAS" "$version: samples are further apart only where shapes give the work" '
        interval_is 311300 "$python" "$SCENES" shapes &&
        interval_is 173300 --no-context "$python" "$SCENES" shapes &&
        interval_is 500000 --interval 500us "$python" "$SCENES" shapes
    '

    test_expect_success "$HAS" "$version: shapes, types and integers" '
        launched <<-\EOF
	aten::linear > aten::addmm[{bf16,sizes:[16]},{bf16,sizes:[4,8]},{bf16,sizes:[8,16],strides:[1,8]},?,?]
	aten::mul[{bf16,sizes:[4,8]},{bf16,sizes:[4,8],same:0}]
	aten::sum[{bf16,sizes:[4,8]},[0,1],true,f32]
	aten::cat[[{f32,sizes:[2]},{f32,sizes:[2]}],0]
	aten::neg[{f32,sizes:[2]},{f32,sizes:[2]}]
	aten::_foreach_zero_[[{f32,tensors:20,elements:60},{i32,tensors:1,elements:5}]]
	Square[{f32,sizes:[2]}*
	EOF
    '

    test_expect_success "$HAS" "$version: no value is recorded" '
        launched <<-\EOF &&
	aten::clamp[{f32,sizes:[2]},null,?]
	aten::add[*,?]
	aten::full[[2],?,*
	aten::_foreach_mul_[[{f32,sizes:[2]}],?]
	aten::div[*,?]
	EOF
        test_must_fail grep -e 31337 -e floor callers
    '

    test_expect_success "$HAS" "$version: tensors without plain sizes are not asked for them" '
        grep -c "^aten::sgn\[?\]$" callers | grep -x 5 &&
        grep -Fx "[${SQ}aten::sgn${SQ}]" out &&
        echo "*aten::sin[{f32,sizes:[3,2]}]" | launched
    '

    test_expect_success "$HAS" "$version: backward is charged to the line that caused it" '
        launched <<-\EOF
	<tanh> > my scope > aten::tanh > TanhBackward0 > aten::tanh_backward[*
	<broadcast> > aten::add > AddBackward0 > aten::sum[*
	<in place> > aten::mul_ > torch::autograd::CopySlices > aten::copy_[*
	<in place> > aten::mul_ > MulBackward0 > aten::mul[*
	<square> > Square > SquareBackward > <own backward>
	<backward> > torch::autograd::AccumulateGrad > aten::add_[*
	<sigmoid> > aten::sigmoid > SigmoidBackward0 > aten::sigmoid_backward[*
	<given a gradient> > torch::autograd::AccumulateGrad > *
	<backward in a thread> > torch::autograd::AccumulateGrad > *
	EOF
    '

    test_expect_success "$HAS" "$version: a generated kernel is an operator, with its bytes" '
        echo "<compiled> > inductor::fused_add_relu{bytes:6000}" | launched
    '

    test_expect_success "$HAS" "$version: a scope may end in another thread" '
        tail -n 3 callers | grep "^aten::mm"
    '

    test_expect_success "$HAS" "$version: watching stops, and starts again for new launches" '
        trace "$python" "$SCENES" switching &&
        test_must_fail grep "compiling" err &&
        grep -c "^test::work" callers >watched &&
        test "$(cat watched)" -gt 1000 && test "$(cat watched)" -lt 5000 &&
        grep "^<cos> > aten::cos > CosBackward0" callers &&
        test_must_fail grep ExpBackward callers &&
        curoof report r.curoof -o r.json &&
        calls_are usual 6000
    '

    test_expect_success "$HAS" "$version: preloaded, imported late, and unchanged in its results" '
        test_expect_code 1 "$python" "$SCENES" late train >expected 2>expected-err &&
        rm -r r.curoof &&
        test_expect_code 1 env LD_PRELOAD="$LIBRARY" CUROOF_OUTPUT=r.curoof CUROOF_NO_SAMPLE=1 \
            CUROOF_QUIET=1 "$python" "$SCENES" late train >actual 2>actual-err &&
        test_cmp expected actual &&
        test_cmp expected-err actual-err &&
        grep ZeroDivisionError actual-err &&
        list_callers &&
        grep -c "^aten::linear > aten::addmm\[" callers | grep -x 5 &&
        grep "^aten::mm\[" callers
    '
done

prefix=$PYTORCHES/torch2.8
test_expect_success PYTORCH_2_8 'in a C++ program, backward is charged to the forward line too' '
    c++ -std=c++17 -g -I "$prefix/include" "$SOURCE_DIR/tests/torch/native.cpp" -o native \
        "$prefix/lib/libtorch_cpu.so" "$prefix/lib/libc10.so" "$prefix/lib/libstdc++.so.6" \
        "$STANDIN/libcuda.so.1" -Wl,-rpath,"$prefix/lib" &&
    trace ./native &&
    grep -x "aten::exp > ExpBackward0" callers &&
    curoof report r.curoof --format folded | tr ";" "\n" >frames &&
    grep -B 99 -x aten::exp frames >forward &&
    grep "^forward (" forward &&
    test_must_fail grep -x native forward
'

test_done
