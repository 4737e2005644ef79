#!/bin/sh
test_description='curoof nvprof'
. "$(dirname "$0")/../lib.sh"

scene=$BUILD_DIR/tests/cli/export_scene
mkdir scratch
export TMPDIR="$PWD/scratch"

# Prints the scene's table for each set of flags that its file of nvprof's own tables has.
tables_of() {
    sed -n 's/^\$ //p' "$DATA/nvprof/$1.txt" | while read -r flags; do
        echo "\$ $flags"
        # shellcheck disable=SC2086
        curoof nvprof $flags "$scene" "$1" 2>&1 | sed '/^==1000== /d; /^$/,$d'
    done
}

# refused PATTERN ARGUMENT...
refused() {
    pattern=$1
    shift
    test_expect_code 2 curoof nvprof "$@" touch ran 2>err &&
        grep -e "$pattern" err &&
        ! test -e ran
}

test_expect_success 'other flags are refused by name, with the equivalent' '
    refused "--metrics is not supported: .curoof run --counters" --csv --metrics ipc &&
    refused "-m is not supported" -u us -m ipc &&
    refused "--events is not supported" --events=all &&
    refused "-o is not supported: use .curoof run -o" -o out.nvvp &&
    refused "--timeout is not supported: use .curoof run --duration" --timeout 5 &&
    refused "--openacc-profiling is not supported" --openacc-profiling off &&
    refused "--print-api-trace is not supported" --print-api-trace &&
    refused "did you mean .--print-gpu-trace" --print-gpu-trac
'

test_expect_success 'bad values are refused before the program runs' '
    refused "not both" --print-gpu-trace --print-gpu-summary &&
    refused "ns, us, ms, s, col, auto" -u hours &&
    refused "%z. is none of" --log-file a%z &&
    refused "%. is none of" --log-file a% &&
    refused "stand alone" --log-file a%1 &&
    refused "NOT_SET is not set" --log-file "%q{NOT_SET}" &&
    refused "no closing brace" --log-file "%q{HOME" &&
    refused "needs %p" --profile-child-processes --log-file log &&
    test_expect_code 2 curoof nvprof --csv
'

if ! test_have_prereq CUDA; then
    test_expect_success 'a build without CUDA says that it cannot record' '
        test_expect_code 1 curoof nvprof true 2>err &&
        grep "without CUDA" err
    '
    test_done
fi

test_expect_success 'the tables are those of nvprof, in every layout and unit' '
    tables_of typical >actual &&
    test $(grep -c "^\\$" actual) = 15 &&
    test_cmp "$DATA/nvprof/typical.txt" actual
'

test_expect_success 'so are numbers at the edges of their units, and rare copies' '
    tables_of edges >actual &&
    test_cmp "$DATA/nvprof/edges.txt" actual
'

test_expect_success 'the three lines come first, on standard error' '
    curoof nvprof --print-gpu-trace "$scene" idle >out 2>err &&
    test_must_be_empty out &&
    cat >expected <<-\END &&
	==1000== NVPROF is profiling process 1000, command: ./synthetic-program
	==1000== Profiling application: ./synthetic-program
	==1000== Profiling result:
	No kernels were profiled.
	END
    test_cmp expected err
'

test_expect_success 'a link named nvprof is the same command' '
    ln -s "$BUILD_DIR/curoof" nvprof &&
    ./nvprof --print-gpu-trace "$scene" idle 2>err &&
    test_cmp expected err
'

test_expect_success '--log-file takes %1, %2, %p, %h, %q and %%' '
    curoof nvprof --print-gpu-trace --log-file %1 "$scene" idle >out 2>err &&
    test_cmp expected out &&
    test_must_be_empty err &&
    curoof nvprof --print-gpu-trace --log-file %2 "$scene" idle 2>err &&
    test_cmp expected err &&
    RANK=3 curoof nvprof --log-file "log.%p.%h.%q{RANK}.%%" sh -c "echo \$\$" >pid 2>err &&
    test_must_be_empty err &&
    grep "^======== Warning: No profile data collected.$" "log.$(cat pid).$(uname -n).3.%"
'

test_expect_success 'an unwritable log is found before the program runs' '
    test_expect_code 1 curoof nvprof --log-file nowhere/log touch ran 2>err &&
    grep "cannot write nowhere/log" err &&
    : >plain && test_expect_code 1 curoof nvprof --log-file plain/log touch ran 2>err &&
    grep "cannot write plain/log: Not a directory" err &&
    ! test -e ran
'

test_expect_success 'each child has its own log' '
    curoof nvprof --profile-child-processes --csv --log-file child.%p "$scene" ranks &&
    test "$(echo child.*)" = "child.1000 child.1001" &&
    grep "^\"GPU activities\",[0-9.]*,[0-9.]*,2,.*\"reduce\"" child.1000 &&
    grep "^\"GPU activities\",[0-9.]*,[0-9.]*,4,.*\"reduce\"" child.1001
'

test_expect_success PYTHON 'names stay text, and a cut trace gets a warning' '
    curoof nvprof --print-gpu-trace --csv --log-file log "$scene" tangle &&
    grep "^==1000== Warning: .* may be missing" log &&
    python3 -c "if True:
        import csv
        rows = list(csv.reader(line for line in open(\"log\") if not line.startswith(\"==\")))
        assert [len(row) for row in rows] == [20] * 4, rows
        assert rows[2][18].startswith(chr(39) + \"=a\" + chr(34)), rows
        assert rows[2][18].isprintable(), rows"
'

test_expect_success 'the program keeps its flags, its output and its status' '
    test_expect_code 3 curoof nvprof sh -c "echo \$0; exit 3" --metrics >out 2>err &&
    test "$(cat out)" = --metrics &&
    grep "^======== Error: Application returned non-zero code 3$" err &&
    test_expect_code 127 curoof nvprof no-such-program
'

. "$SOURCE_DIR/tests/fake/standin.sh"

# calls_of NAME FILE: from a summary in CSV.
calls_of() {
    awk -F, -v name="\"$1\"" '$8 == name { print $4 }' "$2"
}

test_expect_success 'a program on the stand-in driver' '
    curoof nvprof --csv --log-file run.%p standin-app gpu 0 launch step_kernel 7 memset 64 sync &&
    log=$(echo run.*) &&
    head -n 1 $log | grep "^==${log#run.}== NVPROF is profiling process ${log#run.}, command: standin-app" &&
    test "$(calls_of step_kernel $log)" = 7 &&
    test "$(calls_of "[CUDA memset]" $log)" = 1 &&
    has_lines 8 $log
'

test_expect_success '--profile-from-start off waits for cudaProfilerStart' '
    curoof nvprof --csv --profile-from-start off standin-app gpu 0 launch step_kernel 5 sync \
        profiler-start launch step_kernel 3 sync profiler-stop launch step_kernel 9 sync 2>err &&
    test "$(calls_of step_kernel err)" = 3
'

test_expect_success 'children are profiled only when asked for' '
    echo "standin-app gpu 0 launch first 2 sync; standin-app gpu 0 launch second 4 sync; true" >job.sh &&
    curoof nvprof sh job.sh 2>err &&
    grep "No profile data collected" err &&
    grep -e --profile-child-processes err &&
    curoof nvprof --csv --profile-child-processes sh job.sh 2>err &&
    test $(grep -c "Profiling result:" err) = 2 &&
    test "$(calls_of first err) $(calls_of second err)" = "2 4"
'

test_expect_success 'nothing is left in TMPDIR' '
    test -z "$(ls -A scratch)"
'

test_done
