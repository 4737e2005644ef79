"""Reads a drawn roofline as a person would, by its axes, and prints what it shows as JSON.

points   by the label next to each marker: x, y, size and colour
roofs    each line within the roofline's axes, as [x1, y1, x2, y2]
strip    the points of kernels with no FLOPs, which have only an x
covered  the texts whose anchor lies on a marker
rows     the texts, joined by " | " where they share a line
"""

import itertools
import json
import math
import re
import sys
import xml.etree.ElementTree as tree

PREFIXES = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
TICK = re.compile(r"([\d.]+) ?([kMGTP]?)(B/s)?")
LABEL_REACH = 30  # pixels


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def segments(path):
    return [numbers(found) for found in re.findall(r"M[\d.,]+ L[\d.,]+(?= *(?:M|$))", path.get("d"))]


def text_of(group):
    text = group.find("{*}text")
    return None if text is None else " ".join("".join(text.itertext()).replace("\u200b", "").split())


def find_axes(root):
    """Each run of labelled grid lines, as (is vertical, pixel, value, the line) for each."""
    ticks, line = [], None
    for element in root.iter():
        if element.get("class") == "gridline":
            (line,) = segments(element)
        elif line and text_of(element):
            number, prefix, _ = TICK.fullmatch(text_of(element)).groups()
            vertical = line[1] == line[3]
            ticks.append((vertical, line[vertical], float(number) * PREFIXES.get(prefix, 1), line))
            line = None
    return [list(axis) for _, axis in itertools.groupby(ticks, lambda tick: (tick[0], tick[3][1 - tick[0]]))]


def scale(axis, logarithmic):
    """From a pixel to its value. Every tick must agree with it."""
    (_, first, low, _), *_, (_, last, high, _) = axis

    def value(pixel):
        part = (pixel - first) / (last - first)
        return low * (high / low) ** part if logarithmic else low + (high - low) * part

    assert all(math.isclose(value(pixel), shown, rel_tol=1e-3) for _, pixel, shown, _ in axis), axis
    return value


def is_beside(axis, pixel):
    """Whether the axis's grid lines reach this far across it."""
    vertical, _, _, line = axis[0]
    low, high = sorted(line[1 - vertical :: 2])
    return low - 1 <= pixel <= high + 1


root = tree.parse(sys.argv[1]).getroot()
y_axis, x_axis, *strip_axis = find_axes(root)
x_of, y_of = scale(x_axis, True), scale(y_axis, True)
texts = [
    (*numbers(group.get("transform"))[:2], text_of(group))
    for group in root.iterfind(".//{*}g[@transform]")
    if text_of(group)
]
shown = {"points": {}, "strip": {}, "roofs": [], "covered": []}

for marker in root.iterfind(".//{*}use[@color][@transform]"):
    x, y, size = numbers(marker.get("transform"))
    nearest = min(texts, key=lambda text: math.dist(text[:2], (x, y)))
    label = nearest[2] if math.dist(nearest[:2], (x, y)) < LABEL_REACH else "unlabelled"
    shown["covered"] += [text[2] for text in texts if math.dist(text[:2], (x, y)) < size]
    look = {"size": size, "colour": marker.get("color")}
    if is_beside(x_axis, y):
        shown["points"][label] = {"x": x_of(x), "y": y_of(y), **look}
    elif strip_axis and is_beside(strip_axis[0], y):
        shown["strip"][label] = {"x": scale(strip_axis[0], False)(x), **look}

for path in root.iterfind(".//{*}path[@stroke]"):
    for x1, y1, x2, y2 in [] if path.get("class") else segments(path):
        if is_beside(x_axis, y1) and x2 - x1 > LABEL_REACH:
            shown["roofs"].append([x_of(x1), y_of(y1), x_of(x2), y_of(y2)])

lines = itertools.groupby(sorted(texts, key=lambda text: (text[1], text[0])), lambda text: text[1])
shown["rows"] = [" | ".join(text[2] for text in line) for _, line in lines]
json.dump(shown, sys.stdout)
