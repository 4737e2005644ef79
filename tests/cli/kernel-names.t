#!/bin/sh
test_description='a kernel keeps its name where CUPTI gives it that of an unloaded one'
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fake/standin.sh
. "$SOURCE_DIR/tests/fake/standin.sh"

# Any file will do as a module.
module=$SOURCE_DIR/tests/cli/kernel-names.t

for option in --no-sample --no-context --lines --counters; do
    test_expect_success "kernels that take one address in turn, with $option" '
        record $option standin-app gpu 0 load "$module" place a launch a 3 launch kept 1 \
            unload load "$module" place b launch b 2 launch kept 1 launch b 5 \
            unload load "$module" place c launch c 11 unload load "$module" place a launch a 1 unload load "$module" place b launch b 13 sync &&
        calls_are a 4 && calls_are b 20 && calls_are c 11 && calls_are kept 2
    '
done

test_expect_success 'another kernel of the old name is not renamed' '
    record standin-app gpu 0 load "$module" place twin launch twin 1 unload load "$module" place new \
        repeat 5 launch new 1 launch twin 2 done sync &&
    calls_are twin 11 && calls_are new 5
'

for option in --no-sample --no-context; do
    test_expect_success "the nodes of a graph, with $option" '
        record $option standin-app gpu 0 load "$module" place twin launch twin 1 unload load "$module" place new \
            capture launch new 1 launch twin 2 end-and-clone repeat 5 replay done sync &&
        calls_are twin 11 && calls_are new 5
    '
done

for form in function kernel any; do
    test_expect_success "nodes that are added to a graph or changed, given as $form" '
        record standin-app gpu 0 load "$module" place old new-graph other-nodes node add $form old instantiate replay \
            unload load "$module" place added new-graph node add $form added node add $form old instantiate replay replay \
            unload load "$module" place changed new-graph node add $form old node set $form changed instantiate replay \
            unload load "$module" place direct launch direct 7 sync &&
        calls_are old 3 && calls_are added 2 && calls_are changed 1 && calls_are direct 7
    '

    test_expect_success "a node of an executable graph that is changed, given as $form" '
        record --no-context standin-app gpu 0 load "$module" place old launch old 1 unload load "$module" place new \
            new-graph node add $form kept node add $form old instantiate replay \
            node set-ready $form new replay replay node set-ready $form old repeat 4 replay done sync &&
        calls_are old 6 && calls_are new 2 && calls_are kept 7
    '
done

test_expect_success 'a graph that is captured while recording is off' '
    record standin-app gpu 0 load "$module" place old launch old 1 profiler-stop \
        unload load "$module" place new capture launch new 2 end-capture launch new 10 profiler-start replay \
        unload load "$module" place late capture profiler-stop launch late 3 end-capture profiler-start replay sync &&
    calls_are old 1 && calls_are new 2 && calls_are late 3
'

test_expect_success 'the new kernel has its own local memory' '
    record standin-app gpu 0 load "$module" place plain launch plain 1 unload load "$module" place spills launch spills 1 sync &&
    json_is r.json "[.kernels[] | {(.mangled): .sites[0].local_bytes}] | add == {plain: 0, spills: 496}"
'

test_done
