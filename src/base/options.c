#include "base/options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/units.h"

static int set_flag(bool *field, const char *text, struct error *error)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *field = i % 2;
            return 0;
        }
    }
    return error_set(error, "'%s' is neither 1 nor 0", text);
}

static int set_choice(const struct option_spec *option, int *field, const char *text,
                      struct error *error)
{
    for (int i = 0; option->choices[i]; i++) {
        if (strcasecmp(text, option->choices[i]) == 0) {
            *field = i;
            return 0;
        }
    }
    bool on = false;
    if (option->implied && set_flag(&on, text, error) == 0)
        return set_choice(option, field, on ? option->implied : "off", error);

    struct buffer valid = {0};
    for (int i = 0; option->choices[i]; i++)
        buffer_printf(&valid, "%s%s", i ? ", " : "", option->choices[i]);
    error_set(error, "'%s' is not one of %s", text, buffer_text(&valid));
    buffer_release(&valid);
    return -1;
}

static int check_bounds(const struct option_spec *option, double value, const char *text,
                        struct error *error)
{
    if (option->type == OPTION_TIME && option->max == 0 && value < option->min)
        return error_set(error, "'%s' is less than %s", text, units_time(option->min).text);
    if (option->max <= option->min || (value >= option->min && value <= option->max))
        return 0;
    if (option->type == OPTION_TIME)
        return error_set(error, "'%s' is not between %s and %s", text, units_time(option->min).text,
                         units_time(option->max).text);
    if (option->type == OPTION_SIZE)
        return error_set(error, "'%s' is not between %s and %s", text,
                         units_si(option->min, "B").text, units_si(option->max, "B").text);
    return error_set(error, "'%s' is not between %.15g and %.15g", text, option->min, option->max);
}

static int set_integer(const struct option_spec *option, int64_t *field, const char *text,
                       struct error *error)
{
    int64_t value = 0;
    if (option->type == OPTION_TIME && !units_parse_time(text, &value))
        return error_set(error, "'%s' is not a time such as 500us, 20ms or 1.5s", text);
    if (option->type == OPTION_SIZE && !units_parse_size(text, &value))
        return error_set(error, "'%s' is not a size such as 500MB or 2GiB", text);
    if (option->type == OPTION_INTEGER) {
        char *end;
        errno = 0;
        value = strtoll(text, &end, 10);
        if (end == text || *end || errno)
            return error_set(error, "'%s' is not a whole number", text);
    }
    if (check_bounds(option, (double)value, text, error) != 0)
        return -1;
    *field = value;
    return 0;
}

static int set_number(const struct option_spec *option, double *field, const char *text,
                      struct error *error)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(value))
        return error_set(error, "'%s' is not a number", text);
    if (check_bounds(option, value, text, error) != 0)
        return -1;
    *field = value;
    return 0;
}

static int add_to_list(struct option_list *list, const char *text, struct error *error)
{
    if (list->count == OPTION_LIST_MAX)
        return error_set(error, "given more than %d times", OPTION_LIST_MAX);
    list->at[list->count++] = text;
    return 0;
}

int option_set(const struct option_spec *option, void *settings, const char *text,
               struct error *error)
{
    void *field = (char *)settings + option->offset;
    switch (option->type) {
    case OPTION_FLAG:
        return set_flag(field, text, error);
    case OPTION_TEXT:
        *(const char **)field = text;
        return *text ? 0 : error_set(error, "the value is empty");
    case OPTION_LIST:
        return add_to_list(field, text, error);
    case OPTION_CHOICE:
        return set_choice(option, field, text, error);
    case OPTION_NUMBER:
        return set_number(option, field, text, error);
    default:
        return set_integer(option, field, text, error);
    }
}

int options_from_environment(const struct option_spec *table, void *settings, struct error *error)
{
    for (const struct option_spec *option = table; option->name; option++) {
        const char *text = option->variable ? getenv(option->variable) : NULL;
        if (text && *text && option_set(option, settings, text, error) != 0)
            return error_set(error, "%s: %s", option->variable, error->text);
    }
    return 0;
}
