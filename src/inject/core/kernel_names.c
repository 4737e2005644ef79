#include "inject/core/kernel_names.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/intern.h"

enum {
    RECENT_SLOTS = 1 << 13,
    /* More calls than a program can make between a launch and the arrival of its record. */
    LAUNCH_SLOTS = 1 << 20,
};

typedef _Atomic(struct kernel_name *) kernel_slot;
typedef _Atomic(const struct kernel_name *) launch_slot;

static atomic_uint changes;
static kernel_slot recent[RECENT_SLOTS]; /* by address */
static _Atomic(launch_slot *) launches;  /* by correlation, once a name may be stale */
static struct kernel_name nameless = {.text = ""};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct intern texts;
/* A key is an address and a text. With no text, it stands for the first kernel at the address. */
static struct intern keys;
static struct buffer kernels; /* a pointer for each key */

void kernel_names_doubt(void)
{
    changes++;
}

/* The place is valid until the next call. */
static struct kernel_name **place_of(const char *address, const char *text)
{
    const char *key[] = {address, text};
    uint32_t number = intern_add(&keys, key, sizeof key, NULL);
    size_t count = kernels.size / sizeof(struct kernel_name *);
    if (number == count)
        buffer_add(&kernels, &(struct kernel_name *){NULL}, sizeof(struct kernel_name *));
    count = kernels.size / sizeof(struct kernel_name *);
    return number < count ? (struct kernel_name **)kernels.data + number : NULL;
}

static void compare_with_first(struct kernel_name *kernel)
{
    struct kernel_name **first = place_of(kernel->address, NULL);
    if (first && !*first) {
        *first = kernel;
    } else if (first) {
        kernel->may_be_stale = (*first)->may_be_stale = true;
        if (!launches)
            launches = calloc(LAUNCH_SLOTS, sizeof(launch_slot));
    }
}

static struct kernel_name *find_or_add(const char *symbol)
{
    const char *text = intern_text(&texts, symbol);
    struct kernel_name **place = text ? place_of(symbol, text) : NULL;
    if (!place || *place)
        return place ? *place : NULL;
    struct kernel_name *kernel = *place = malloc(sizeof *kernel);
    if (kernel) {
        *kernel =
            (struct kernel_name){symbol, text, .hash = (uint32_t)hash_bytes(text, strlen(text), 0)};
        compare_with_first(kernel);
    }
    return kernel;
}

/* Names are long, so the text is read only if code has come or gone since the last launch. */
static struct kernel_name *identify(const char *symbol)
{
    kernel_slot *slot = &recent[hash_mix(0, (uintptr_t)symbol) % RECENT_SLOTS];
    struct kernel_name *kernel = *slot;
    unsigned now = changes;
    if (kernel && kernel->address == symbol && kernel->checked_at == now)
        return kernel;
    pthread_mutex_lock(&lock);
    kernel = find_or_add(symbol);
    pthread_mutex_unlock(&lock);
    if (!kernel)
        return &nameless;
    kernel->checked_at = now;
    *slot = kernel;
    return kernel;
}

struct kernel_name *kernel_names_launch(const char *symbol, uint32_t correlation)
{
    struct kernel_name *kernel = symbol ? identify(symbol) : &nameless;
    launch_slot *slots = launches;
    if (slots)
        atomic_store_explicit(&slots[correlation % LAUNCH_SLOTS], kernel_name_if_stale(kernel),
                              memory_order_release);
    return kernel;
}

const struct kernel_name *kernel_names_node(const char *symbol)
{
    return kernel_name_if_stale(identify(symbol));
}

const struct kernel_name *kernel_names_find_stale(uint32_t correlation)
{
    launch_slot *slots = launches;
    return slots ? slots[correlation % LAUNCH_SLOTS] : NULL;
}

static bool has_held(const char *address, const char *text)
{
    pthread_mutex_lock(&lock);
    uint32_t number = intern_find(&texts, text, strlen(text));
    const char *key[] = {address, number == INTERN_NONE ? NULL : intern_key(&texts, number)};
    bool found = key[1] && intern_find(&keys, key, sizeof key) != INTERN_NONE;
    pthread_mutex_unlock(&lock);
    return found;
}

/* Any other name is right: it is that of a kernel which CUPTI or the driver has added. */
const char *kernel_name_correct(const struct kernel_name *kernel, const char *recorded)
{
    return kernel && recorded && has_held(kernel->address, recorded) ? kernel->text : recorded;
}
