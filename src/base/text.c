#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    ESCAPE_MAX = 5,
    WORD_MAX = 40,
    UNICODE_MAX = 0x10ffff,
    REPLACEMENT = 0xfffd,
};

static const uint32_t lowest_code[] = {0, 0, 0x80, 0x800, 0x10000};

static bool is_character(uint32_t code)
{
    return code <= UNICODE_MAX && (code < 0xd800 || code > 0xdfff);
}

size_t utf8_decode(const char *text, uint32_t *code)
{
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    return *code >= lowest_code[length] && is_character(*code) ? length : 0;
}

size_t utf8_encode(char *out, uint32_t code)
{
    if (!is_character(code))
        code = REPLACEMENT;
    size_t length = 4;
    while (code < lowest_code[length])
        length--;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(length == 1 ? code : (0xff00U >> length) | code);
    return length;
}

/* Besides C0 and C1, the characters that break a line or reorder it. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Writes the printable form of the next character, advances, and returns that form's length. */
static size_t next_printable(const char **text, char out[ESCAPE_MAX])
{
    uint32_t code;
    size_t length = utf8_decode(*text, &code);
    if (length == 0 || is_control(code))
        return (size_t)snprintf(out, ESCAPE_MAX, "\\x%02x", (unsigned char)*(*text)++);
    memcpy(out, *text, length);
    *text += length;
    return length;
}

size_t text_printable(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        char piece[ESCAPE_MAX];
        size_t length = next_printable(&text, piece);
        if (used + length >= size)
            break;
        memcpy(out + used, piece, length);
        used += length;
    }
    out[used] = '\0';
    return used;
}

void text_add_printable(struct buffer *out, const char *text)
{
    while (*text) {
        char piece[ESCAPE_MAX];
        size_t length = next_printable(&text, piece);
        buffer_add(out, piece, length);
    }
}

void text_add_valid(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (length)
            buffer_add(out, text, length);
        else
            buffer_add_text(out, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
}

void text_add_shell_word(struct buffer *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    if (*text && text[strspn(text, plain)] == '\0') {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_text(out, "'");
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_add(out, text, 1);
    }
    buffer_add_text(out, "'");
}

bool text_is_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, changes and swaps of neighbours each count one. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows = strnlen(left, WORD_MAX);
    size_t columns = strnlen(right, WORD_MAX);
    size_t cost[WORD_MAX + 1][WORD_MAX + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + (left[i - 1] != right[j - 1]));
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void text_suggest(const char *typed, const char *candidate, const char **best)
{
    size_t distance = edit_distance(typed, candidate);
    bool shortened = strlen(typed) >= 3 && text_starts_with(candidate, typed);
    if (distance > 1 + strlen(candidate) / 5 && !shortened)
        return;
    if (!*best || distance < edit_distance(typed, *best))
        *best = candidate;
}
