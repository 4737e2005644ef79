#!/bin/sh
test_description='The roofline as a figure, and the page as a file'
. "$(dirname "$0")/../lib.sh"

for scene in counted traced hostile empty; do
    "$BUILD_DIR/tests/cli/page_scene" $scene $scene.curoof
done

# Prints the texts of an SVG file, and fails if it is not well-formed XML.
svg_texts() {
    PYTHONUTF8=1 python3 -c 'import sys, xml.etree.ElementTree as tree
for text in tree.parse(sys.argv[1]).findall(".//{*}text"):
    print("".join(text.itertext()).strip().replace("\u200b", ""))' "$1"
}

page_data() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1"
}

# Prints the rows of a script's data block.
block() {
    sed -n "/^[$]$1 << END/,/^END/p" "$2"
}

test_expect_success GNUPLOT 'PNG, SVG and PDF are what their names say' '
    for format in png svg pdf; do
        curoof report counted.curoof -o plot.$format || return 1
    done &&
    test "$(head -c 4 plot.png | tail -c 3)" = PNG &&
    test "$(head -c 4 plot.pdf)" = %PDF &&
    grep "</svg>" plot.svg
'

test_expect_success GNUPLOT,PYTHON 'the figure names its GPU, roofs, axes, kernels and sources' '
    svg_texts plot.svg >texts &&
    for text in "DRAM 3.00 TB/s" "FP64 25.0 TFLOP/s" "Tensor BF16 800 TFLOP/s" "1 T" "100 T" \
        "Arithmetic intensity (FLOP per DRAM byte)" "triad<float>" "90% of DRAM" counted; do
        grep -Fx "$text" texts || return 1
    done &&
    grep " on Synthetic GPU" texts
'

test_expect_success GNUPLOT,PYTHON 'the figure leads with what a step takes and could take, and has titles' '
    curoof report "$DATA/v1/context/gpt2.curoof" -o gpt2.svg &&
    curoof report "$DATA/v1/context/gpt2.curoof" >summary &&
    svg_texts gpt2.svg >texts &&
    grep -Fx "$(awk "/^step .train/ { print \"A train step takes\", \$4, \$5 \", and could take\", \$8, \$9 }" summary)" texts &&
    grep "^Change first, to save .* a step: " texts &&
    grep -Fx "linear 4096x768x50257 bf16" texts
'

# The places follow from the times, bytes and FLOPs in page_scene.c.
test_expect_success GNUPLOT,PYTHON 'read off the axes, each labelled point is at its intensity and rate' '
    plot_shows plot.svg ".points |
        keys == [\"1 triad<float>\", \"2 gemm\", \"4 nbody\", \"5 chase\", \"solve\", \"step\"] and
        (.[\"1 triad<float>\"] | at(2e8 / 1.35e9; 4e11)) and (.[\"2 gemm\"] | at(1600; 4e14)) and
        (.[\"4 nbody\"] | at(300; 1.5e13)) and (.[\"5 chase\"] | at(2 / 3; 2e10))" &&
    plot_shows plot.svg ".strip | keys == [\"3 copy\"] and (.[].x | near(2.4e12))"
'

test_expect_success GNUPLOT,PYTHON 'its area tells its time, and its colour what binds it' '
    plot_shows plot.svg ".points + .strip | [to_entries | sort_by(.key)[:5][].value] |
        (pow(.[0].size / .[4].size; 2) | . > 4.7 and . < 5.3) and
        map(.size) == (map(.size) | unique | reverse) and
        .[0].colour == .[2].colour and .[1].colour == .[3].colour and
        (map(.colour) | unique | length) == 3"
'

test_expect_success GNUPLOT,PYTHON 'points that crowd at the roof in the strip leave its label free' '
    curoof report "$DATA/v1/known/sweep.curoof" -o sweep.svg &&
    plot_shows sweep.svg ".covered == [] and any(.rows[]; . == \"roof\")"
'

# roofs_are SVG BANDWIDTH RATES: one slope, which each level roof starts from, up to the highest.
roofs_are() {
    plot_shows "$1" ".roofs | sort_by(.[3], .[1]) | length == 4 and
        all(.[1] / .[0] | near($2)) and
        (map(select(.[1] != .[3])) | length == 1 and (.[0][3] | near($3[2])) and
            (.[0][3] / .[0][2] | near($2))) and
        ([map(select(.[1] == .[3])[1]), $3] | transpose | all(.[0] / .[1] | near(1)))"
}

test_expect_success GNUPLOT,PYTHON 'the roofs are drawn at their rates, and meet at the ridges' '
    roofs_are plot.svg 3e12 "[25e12, 50e12, 800e12]"
'

test_expect_success GNUPLOT,PYTHON 'the list beside it gives each kernel its shares of time and of the roof' '
    plot_shows plot.svg "[.rows[] | sub(\"^10* [GTP] [|] \"; \"\") |
        select(test(\"^[1-9] [|]|^[0-9.]+% [|]\"))] == [
        \"1 | triad<float>\", \"33% | 90% of DRAM\", \"2 | gemm\", \"27% | 50% of Tensor BF16\",
        \"3 | copy\", \"20% | 80% of DRAM\", \"4 | nbody\", \"13% | 60% of FP64\",
        \"5 | chase\", \"6.7% | unclear: 1.0% of DRAM\"]"
'

command -v pdftotext >/dev/null && test_set_prereq PDFTOTEXT
test_expect_success GNUPLOT,PDFTOTEXT 'the PDF has the same labels and figures' '
    pdftotext plot.pdf pdf-texts &&
    for text in "FP64 25.0 TFLOP/s" "Tensor BF16 800 TFLOP/s" "triad<float>" "90% of DRAM" \
        gemm "50% of Tensor BF16" "Arithmetic intensity (FLOP per DRAM byte)"; do
        grep -F "$text" pdf-texts || return 1
    done
'

test_expect_success 'the script needs no gnuplot, and has each point in its own units' '
    CUROOF_GNUPLOT=./absent curoof report counted.curoof --format gnuplot >plot.gp &&
    block roofline plot.gp | grep -E "^1600 +4e\+14 .*\"gemm\"$" &&
    block roofline plot.gp | grep -E "^300 +1.5e\+13 .*\"nbody\"$"
'

test_expect_success 'a kernel with no FLOPs appears with its bandwidth' '
    block bandwidth plot.gp | grep -E "^2.4e\+12 .*\"copy\"$"
'

test_expect_success GNUPLOT 'the script runs as it is, with no warning' '
    LC_ALL=C.UTF-8 gnuplot plot.gp >script.pdf 2>warnings &&
    test_must_be_empty warnings &&
    test "$(head -c 4 script.pdf)" = %PDF
'

test_expect_success GNUPLOT,PYTHON 'with no points the roofs are drawn, and theoretical ones say so' '
    find traced.curoof -name "*.json" -delete &&
    curoof report traced.curoof -o traced.svg &&
    svg_texts traced.svg >texts &&
    grep -Fx "DRAM 3.20 TB/s (theoretical)" texts &&
    grep "No kernel has a point" texts &&
    plot_shows traced.svg ".points + .strip == {}" &&
    roofs_are traced.svg 3.2e12 "[25.6e12, 51.2e12, 819.2e12]"
'

test_expect_success GNUPLOT,PYTHON 'hostile text stays text in gnuplot' '
    for format in png pdf svg gp html; do
        curoof report hostile.curoof -o hostile.$format || return 1
    done &&
    gnuplot hostile.gp >/dev/null &&
    test ! -e marker &&
    svg_texts hostile.svg >texts &&
    grep -Fx "\`touch marker\`" texts &&
    grep -Fx "a\"; system \"touch marker\"; \"1" texts &&
    grep -Fx "&#x3c; &amp; ]]> \\U+263A {/Symbol a}_b^c" texts &&
    grep -F "line\\x0aEND" texts &&
    curoof report hostile.curoof --kernel markers -o one.svg &&
    svg_texts one.svg | grep -Fx "@markers %s%n {{main}} \\"
'

test_expect_success 'and in the page' '
    curoof report hostile.curoof -o hostile.html &&
    iconv -f UTF-8 -t UTF-8 hostile.html >/dev/null &&
    test "$(grep -o "</script" hostile.html | wc -l)" = 4 &&
    ! grep "<img" hostile.html &&
    page_data hostile.html >data.json &&
    json_is data.json "any(.kernels[]; .name == \"</script><script>window.marker=1</script><!--\")"
'

test_expect_success 'without gnuplot a plot fails in one line, and leaves no file' '
    test_expect_code 1 env CUROOF_GNUPLOT=./absent curoof report counted.curoof -o none.png 2>errors &&
    has_lines 1 errors &&
    grep "need gnuplot" errors &&
    test ! -e none.png
'

test_expect_success 'a gnuplot that fails is quoted, and the page does not need it' '
    printf "#!/bin/sh\necho no cairo here >&2\nexit 1\n" >broken && chmod +x broken &&
    test_expect_code 1 env CUROOF_GNUPLOT=./broken curoof report counted.curoof -o none.png 2>errors &&
    grep "gnuplot failed: no cairo here" errors &&
    CUROOF_GNUPLOT=./broken curoof report counted.curoof -o tables.html &&
    page_data tables.html >data.json &&
    json_is data.json ".rooflines[0].views[0].marks | length == 5"
'

test_expect_success 'a job of 256 ranks gives a small page with a row for each' '
    "$BUILD_DIR/tests/bench/synthesize" ranks 200000 ranks.curoof &&
    curoof report ranks.curoof -o ranks.html &&
    test "$(wc -c <ranks.html)" -lt 10000000 &&
    page_data ranks.html >data.json &&
    json_is data.json "([.ranks.groups[].members[]] | length == 256) and .timeline.omitted == 0" &&
    json_is data.json "[.timeline.tracks[] | .group, .name | scan(\"rank [0-9]+\")] | unique | length == 256"
'

test_done
