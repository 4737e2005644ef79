#include "base/units.h"
#include "reports/roofline/canvas.h"

enum {
    LEFT_PIXELS = 68,
    TITLE_PIXELS = 64,
    AXIS_PIXELS = 50, /* tick labels and the axis's name */
    STRIP_PIXELS = 64,
    STRIP_GAP_PIXELS = 6, /* for the label of its roof */
    LIST_PIXELS = 370,
    LIST_GAP_PIXELS = 28,
    RIGHT_PIXELS = 14,
    STRIP_ROWS = 7,
    TICK_PIXELS = 80,
};

/* FLOPs a byte. Past these, a mark tells more by its other coordinate alone. */
static const double INTENSITY_MIN = 1.0 / 128;
static const double INTENSITY_MAX = 3e4;
static const double STRIP_MARGIN = 0.025;
static const double RADIUS_MAX = 15;
static const double RADIUS_MIN = 2.5;
static const double RADIUS_FIXED = 4.5;

bool mark_is_in_strip(const struct mark *mark)
{
    return !(mark->flops_per_s > 0) || mark->flops_per_s < INTENSITY_MIN * mark->bytes_per_s;
}

bool mark_is_off_right(const struct mark *mark)
{
    return !mark_is_in_strip(mark) && !(mark->flops_per_s <= INTENSITY_MAX * mark->bytes_per_s);
}

static void set_boxes(struct canvas *canvas, double legend_pixels)
{
    const struct roofline *plot = canvas->plot;
    double width = canvas->size.width;
    double height = canvas->size.height;
    canvas->page.box = (struct box){0, 0, width, height};
    canvas->page.low = (struct spot){0, height};
    canvas->page.high = (struct spot){width, 0};
    canvas->list_left = width - LIST_PIXELS;

    struct box box = {
        .left = LEFT_PIXELS,
        .top = plot->title ? TITLE_PIXELS + (plot->advice ? HEADING_LINE_PIXELS : 0) : EDGE_PIXELS,
        .right = plot->ranked ? canvas->list_left - LIST_GAP_PIXELS : width - RIGHT_PIXELS,
        .bottom = height - legend_pixels - AXIS_PIXELS,
    };
    canvas->main.box = box;
    ARRAY_EACH (mark, plot->marks) {
        if (mark_is_in_strip(mark)) {
            canvas->strip.box = box;
            canvas->strip.box.top = box.bottom - STRIP_PIXELS;
            canvas->main.box.bottom = canvas->strip.box.top - STRIP_GAP_PIXELS - AXIS_PIXELS;
        }
    }
}

static void stretch(double *low, double *high, double value, double below, double above)
{
    if (value > 0 && isfinite(value)) {
        *low = fmin(*low, value / below);
        *high = fmax(*high, value * above);
    }
}

/* Every ridge and every mark is in view, with room for the roofs' labels. */
static void set_ranges(struct canvas *canvas)
{
    const double before_ridge = 24;
    const double after_ridge = 12;
    const double margin = 2.2;
    const double narrow_headroom = 6; /* there, a roof's label has no room under it */
    const double right_margin = 4;
    struct spot low = {INFINITY, INFINITY};
    struct spot high = {0, 0};
    double bandwidth = figure_value(roofline_roof(canvas->plot, canvas->plot->level));
    for (int pipe = RESOURCE_FIRST_FLOPS; pipe <= RESOURCE_LAST_FLOPS; pipe++) {
        double roof = figure_value(roofline_roof(canvas->plot, pipe));
        stretch(&low.x, &high.x, roof / bandwidth, before_ridge, after_ridge);
        stretch(&low.y, &high.y, roof, before_ridge, canvas->narrow ? narrow_headroom : margin);
    }
    double most_bytes_per_s = fmax(bandwidth, 1);
    ARRAY_EACH (mark, canvas->plot->marks) {
        if (mark_is_in_strip(mark)) {
            most_bytes_per_s = fmax(most_bytes_per_s, mark->bytes_per_s);
            continue;
        }
        stretch(&low.y, &high.y, mark->flops_per_s, margin, margin);
        if (mark_is_off_right(mark))
            high.x = fmax(high.x, INTENSITY_MAX);
        else
            stretch(&low.x, &high.x, mark->flops_per_s / mark->bytes_per_s, margin, right_margin);
        for (int i = 0; canvas->plot->hierarchical && i < CACHE_LEVELS; i++) {
            double intensity = mark->flops_per_s / mark->cache_bytes_per_s[i];
            if (intensity >= INTENSITY_MIN && intensity <= INTENSITY_MAX)
                stretch(&low.x, &high.x, intensity, margin, margin);
        }
    }
    stretch(&low.x, &high.x, isfinite(low.x) ? NAN : 1, before_ridge, before_ridge);
    stretch(&low.y, &high.y, bandwidth * low.x, 1, 1);
    stretch(&low.y, &high.y, high.y > 0 ? NAN : 1e12, before_ridge, before_ridge);
    if (high.y < low.y * before_ridge)
        high.y = low.y * before_ridge;
    canvas->main.logarithmic = true;
    canvas->main.low = low;
    canvas->main.high = high;
    canvas->strip.low = (struct spot){-most_bytes_per_s * STRIP_MARGIN, 0};
    canvas->strip.high = (struct spot){most_bytes_per_s * (1 + 2 * STRIP_MARGIN), 1};
}

static void set_strip_ticks(struct panel *strip)
{
    double wanted = strip->high.x * TICK_PIXELS / (strip->box.right - strip->box.left);
    double step = pow(10, ceil(log10(wanted)));
    step /= step / 5 >= wanted ? 5 : step / 2 >= wanted ? 2 : 1;
    buffer_add_text(&strip->notes, "set xtics (\"0\" 0");
    for (int i = 1; i * step < strip->high.x * (1 - STRIP_MARGIN); i++)
        buffer_printf(&strip->notes, ", \"%s\" %g", units_si(i * step, "B/s").text, i * step);
    buffer_add_text(&strip->notes, ")\n");
}

/* The height in the strip at which a mark covers least of those before it. */
static double free_row(const struct canvas *canvas, const struct mark *mark, size_t earlier)
{
    const struct box *box = &canvas->strip.box;
    double middle = (box->top + box->bottom) / 2;
    double step = (box->bottom - middle - mark->radius - 1) / STRIP_ROWS;
    double best = middle;
    double least = INFINITY;
    for (int i = 0; i <= 2 * STRIP_ROWS; i++) {
        int row = i % 2 ? (i + 1) / 2 : -i / 2;
        double y = middle + step * row;
        double overlap = 0;
        for (size_t j = 0; j < earlier; j++) {
            const struct mark *other = canvas->by_share.at[j];
            overlap +=
                fmax(0, mark->radius + other->radius + 2 - hypot(mark->x - other->x, y - other->y));
        }
        if (overlap < least) {
            least = overlap;
            best = y;
        }
    }
    return best;
}

static void place_mark(struct canvas *canvas, size_t rank)
{
    const double off_right_pixels = 18;
    struct mark *mark = canvas->by_share.at[rank];
    double largest = RADIUS_MAX * (canvas->narrow ? 0.75 : 1);
    mark->radius = RADIUS_FIXED;
    if (mark->share > 0)
        mark->radius =
            fmax(RADIUS_MIN, largest * sqrt(mark->share / canvas->by_share.at[0]->share));
    if (mark_is_in_strip(mark)) {
        mark->x = panel_pixel(&canvas->strip, fmax(mark->bytes_per_s, 0), 0).x;
        mark->y = free_row(canvas, mark, rank);
        return;
    }
    struct spot pixel =
        panel_pixel(&canvas->main, mark->flops_per_s / mark->bytes_per_s, mark->flops_per_s);
    mark->x = mark_is_off_right(mark) ? canvas->main.box.right - off_right_pixels - mark->radius
                                      : pixel.x;
    mark->y = pixel.y;
}

void canvas_set_axes(struct canvas *canvas, double legend_pixels)
{
    set_boxes(canvas, legend_pixels);
    set_ranges(canvas);
    if (canvas->strip.box.bottom > 0)
        set_strip_ticks(&canvas->strip);
    for (size_t rank = 0; rank < canvas->by_share.count; rank++)
        place_mark(canvas, rank);
}
