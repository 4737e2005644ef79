#include "base/units.h"
#include "reports/roofline/canvas.h"

enum {
    SLIDE_PIXELS = 10,
    LABEL_OFFSET_PIXELS = 11,
    LABEL_PIECES = 16,
};

/* Costs, in pixels of sliding that they are worth. */
static const double COST_OF_COVERING = 400;
static const double COST_OF_CROSSING = 1200;
static const double COST_OF_UNDERSIDE = 150;

static double highest_roof(const struct canvas *canvas, int first, int last)
{
    double highest = NAN;
    for (int resource = first; resource <= last; resource++)
        highest = fmax(highest, figure_value(roofline_roof(canvas->plot, resource)));
    return highest;
}

/* From left to right, within the panel. False if the roof is not drawn. */
static bool roof_line(const struct canvas *canvas, enum resource resource, struct line *line)
{
    const struct panel *panel = &canvas->main;
    struct figure roof = roofline_roof(canvas->plot, resource);
    if (!figure_known(roof))
        return false;
    if (resource >= RESOURCE_FIRST_FLOPS) {
        double ridge = roof.value / highest_roof(canvas, 0, RESOURCE_FIRST_FLOPS - 1);
        *line = (struct line){panel_pixel(panel, fmax(ridge, panel->low.x), roof.value),
                              panel_pixel(panel, panel->high.x, roof.value)};
    } else {
        double top = highest_roof(canvas, RESOURCE_FIRST_FLOPS, RESOURCE_LAST_FLOPS);
        double from = fmax(panel->low.x, panel->low.y / roof.value);
        double to = fmin(panel->high.x, fmin(top, panel->high.y) / roof.value);
        *line = (struct line){panel_pixel(panel, from, from * roof.value),
                              panel_pixel(panel, to, to * roof.value)};
    }
    return line->to.x > line->from.x;
}

static const char *roof_colour(const struct canvas *canvas, enum resource resource)
{
    if (resource >= RESOURCE_FIRST_FLOPS)
        return tone_colour(TONE_COMPUTE);
    return resource == canvas->plot->level ? tone_colour(TONE_MEMORY) : "muted";
}

static void draw_roof(struct canvas *canvas, struct panel *panel, enum resource resource,
                      struct line line)
{
    bool minor = resource < RESOURCE_FIRST_FLOPS && resource != canvas->plot->level;
    bool theoretical = roofline_roof(canvas->plot, resource).source == FIGURE_THEORETICAL;
    char *style = xasprintf("nohead back linewidth %d linecolor rgb %s%s", minor ? 1 : 2,
                            roof_colour(canvas, resource), theoretical ? " dashtype 2" : "");
    panel_add_line(panel, line, style);
    *ARRAY_PUSH(canvas->space.lines) = line;
    free(style);
}

/* Above the strip, as its marks crowd at the roof. */
static void label_strip_roof(struct canvas *canvas, struct spot top)
{
    char *style = xasprintf("center textcolor rgb %s", tone_colour(TONE_MEMORY));
    panel_add_label(&canvas->page, (struct spot){top.x, top.y - LINE_PIXELS / 2.0}, "roof", style);
    free(style);
}

void canvas_draw_roofs(struct canvas *canvas)
{
    struct line line;
    for (int resource = 0; resource <= RESOURCE_LAST_FLOPS; resource++) {
        if (roof_line(canvas, resource, &line))
            draw_roof(canvas, &canvas->main, resource, line);
    }
    struct figure bandwidth = roofline_roof(canvas->plot, canvas->plot->level);
    if (canvas->strip.box.bottom > 0 && figure_known(bandwidth)) {
        line = (struct line){panel_pixel(&canvas->strip, bandwidth.value, 0),
                             panel_pixel(&canvas->strip, bandwidth.value, 1)};
        draw_roof(canvas, &canvas->strip, canvas->plot->level, line);
        label_strip_roof(canvas, line.to);
    }
}

/* A slanted label is stood in for by a row of boxes. */
static struct box label_piece(struct line label, int piece)
{
    double along = (piece + 0.5) / LABEL_PIECES;
    double x = label.from.x + along * (label.to.x - label.from.x);
    double y = label.from.y + along * (label.to.y - label.from.y);
    double half = FONT_PIXELS / 2.0 + (label.from.y == label.to.y ? 1 : 0);
    double half_width = fmax(half, (label.to.x - label.from.x) / LABEL_PIECES / 2);
    return (struct box){x - half_width, y - half, x + half_width, y + half};
}

static double label_cost(const struct canvas *canvas, struct line label)
{
    double cost = 0;
    for (int piece = 0; piece < LABEL_PIECES; piece++) {
        struct box box = label_piece(label, piece);
        if (!box_inside(box, canvas->main.box) || space_hits_label(&canvas->space, box))
            return INFINITY;
        cost += COST_OF_COVERING * (double)space_count_discs(&canvas->space, box) +
                COST_OF_CROSSING * (double)space_count_lines(&canvas->space, box);
    }
    return cost;
}

/* Slides a label along both sides of a roof, from its right end, to where it covers least. */
static bool place_along(const struct canvas *canvas, struct line roof, double width,
                        struct line *best)
{
    double length = hypot(roof.to.x - roof.from.x, roof.to.y - roof.from.y);
    struct spot way = {(roof.to.x - roof.from.x) / length, (roof.to.y - roof.from.y) / length};
    /* A slope is labelled away from the ridge, where the roofs meet and marks gather. */
    double preferred = way.y < 0 ? length / 3 : 0;
    double least = INFINITY;
    for (int step = 0; step * SLIDE_PIXELS < length; step++) {
        for (int side = 1; side >= -1; side -= 2) {
            double back = step * SLIDE_PIXELS;
            double offset = side * LABEL_OFFSET_PIXELS;
            struct spot to = {roof.to.x - back * way.x + offset * way.y,
                              roof.to.y - back * way.y - offset * way.x};
            struct line label = {{to.x - width * way.x, to.y - width * way.y}, to};
            double cost = fabs(back - preferred) + (side < 0 ? COST_OF_UNDERSIDE : 0) +
                          label_cost(canvas, label);
            if (cost < least) {
                least = cost;
                *best = label;
            }
        }
    }
    return isfinite(least);
}

static void label_roof(struct canvas *canvas, enum resource resource, struct line roof)
{
    char *text = roofline_roof_label(canvas->plot, resource);
    struct line label = {0};
    if (place_along(canvas, roof, text_pixels(text, FONT_PIXELS), &label)) {
        double degrees = atan2(roof.from.y - roof.to.y, roof.to.x - roof.from.x) * 180 / M_PI;
        char *style = xasprintf("right rotate by %.0f textcolor rgb %s", degrees,
                                roof_colour(canvas, resource));
        panel_add_label(&canvas->main, label.to, text, style);
        for (int piece = 0; piece < LABEL_PIECES; piece++)
            *ARRAY_PUSH(canvas->space.labels) = label_piece(label, piece);
        free(style);
    }
    free(text);
}

void canvas_label_roofs(struct canvas *canvas)
{
    struct line line;
    for (int resource = RESOURCE_LAST_FLOPS; resource >= 0; resource--) {
        if (roof_line(canvas, resource, &line))
            label_roof(canvas, resource, line);
    }
}
