#include "config.h"

#include "inject/stacks/sampling/unwind.h"

#if defined HAVE_LIBUNWIND && defined __x86_64__

#include <libunwind.h>

#include "base/array.h"
#include "gpu/library.h"
#include "inject/stacks/binaries.h"
#include "inject/stacks/frames.h"
#include "inject/stacks/sampling/loader.h"

enum {
    FRAME_BYTES_MAX = 16 << 10, /* how far a frame pointer is looked for */
    FRAME_ALIGNMENT = 16,
    CALL_OPCODE = 0xe8,
    CALL_BYTES = 5,
};

/* Exported for unwinders such as this one, and perf's, but in no header. */
#define search_table UNW_OBJ(dwarf_search_unwind_table)
int search_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                 unw_proc_info_t *function, int wants_rules, void *state);

#define FUNCTIONS(X) \
    X(unw_create_addr_space) \
    X(unw_set_caching_policy) \
    X(unw_flush_cache) \
    X(unw_init_remote) X(unw_step) X(unw_get_reg) X(unw_get_proc_info) X(search_table)
#define SYMBOL(function) {LIBRARY_QUOTE(function), offsetof(struct libunwind, function)},

static struct libunwind {
    FUNCTIONS(LIBRARY_POINTER)
} libunwind;
static unw_addr_space_t space;

struct attempt {
    struct peeker *peeker;
    struct thread_snapshot snapshot;
    size_t count;
    bool is_whole;
    /* If it stopped for want of the frame pointer: the function that needed it, and its stack. */
    bool wants_frame_pointer;
    uintptr_t function;
    uintptr_t stack_pointer;
};

static bool read_memory(struct attempt *attempt, void *to, uintptr_t from, size_t size)
{
    const struct thread_snapshot *snapshot = &attempt->snapshot;
    uintptr_t offset = from - snapshot->stack_pointer;
    if (offset < snapshot->stack_bytes && size <= snapshot->stack_bytes - offset) {
        memcpy(to, snapshot->stack + offset, size);
        return true;
    }
    attempt->peeker->failed = false;
    peek(attempt->peeker, to, from, size);
    return !attempt->peeker->failed;
}

static int access_memory(unw_addr_space_t unused, unw_word_t address, unw_word_t *value, int writes,
                         void *attempt)
{
    (void)unused;
    return !writes && read_memory(attempt, value, address, sizeof *value) ? 0 : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *value,
                           int writes, void *state)
{
    (void)unused;
    struct attempt *attempt = state;
    const struct thread_snapshot *snapshot = &attempt->snapshot;
    if (writes)
        return -UNW_EREADONLYREG;
    if (number == UNW_X86_64_RBP && !snapshot->has_frame_pointer) {
        attempt->wants_frame_pointer = true;
        return -UNW_EBADREG;
    }
    *value = number == UNW_X86_64_RIP   ? snapshot->instruction
             : number == UNW_X86_64_RSP ? snapshot->stack_pointer
             : number == UNW_X86_64_RBP ? snapshot->frame_pointer
                                        : 0;
    return 0;
}

/* Any failure but UNW_ENOINFO keeps libunwind from guessing. */
static int find_function(unw_addr_space_t unused, unw_word_t address, unw_proc_info_t *function,
                         int wants_rules, void *attempt)
{
    (void)unused;
    /* The start of an .eh_frame_hdr, in the one encoding that linkers write. */
    static const uint8_t FORMAT[] = {1, 0x1b, 0x03, 0x3b};
    struct {
        uint8_t format[sizeof FORMAT];
        int32_t frames;
        uint32_t count;
    } head;
    struct binary binary;
    if (!binaries_find(address, &binary) ||
        !read_memory(attempt, &head, binary.frame_index, sizeof head) ||
        memcmp(head.format, FORMAT, sizeof FORMAT) != 0)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = address,
        .end_ip = address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = binary.frame_index,
                  .table_data = binary.frame_index + sizeof head,
                  .table_len = head.count},
    };
    int result = libunwind.search_table(space, address, &table, function, wants_rules, attempt);
    return result < 0 ? -UNW_EINVAL : result;
}

static void forget_function(unw_addr_space_t unused, unw_proc_info_t *function, void *state)
{
    (void)unused;
    (void)function;
    (void)state;
}

static int find_generated_code(unw_addr_space_t unused, unw_word_t *list, void *state)
{
    (void)unused;
    (void)list;
    (void)state;
    return -UNW_ENOINFO;
}

bool unwind_start(void)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(SYMBOL)};
    unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = forget_function,
        .get_dyn_info_list_addr = find_generated_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    void *library = libunwind_open();
    if (!library || library_bind(library, &libunwind, symbols, COUNT_OF(symbols)))
        return false;
    space = libunwind.unw_create_addr_space(&accessors, 0);
    /* The first such call is what sets the library up. */
    return space && libunwind.unw_set_caching_policy(space, UNW_CACHE_GLOBAL) == 0;
}

/* A frame's address is stored just below its stack pointer. A thread that runs may have overwritten
 * whatever was not copied. */
static bool is_past_copy(const struct thread_snapshot *snapshot, uintptr_t stack_pointer)
{
    return snapshot->stack && stack_pointer - snapshot->stack_pointer > snapshot->stack_bytes;
}

static void unwind(struct attempt *attempt, uintptr_t *addresses)
{
    unw_cursor_t cursor;
    attempt->count = 0;
    attempt->wants_frame_pointer = false;
    int status = libunwind.unw_init_remote(&cursor, space, attempt) == 0 ? 1 : -1;
    for (; status > 0 && attempt->count < STACK_DEPTH_MAX; status = libunwind.unw_step(&cursor)) {
        unw_word_t address = 0;
        unw_word_t stack_pointer = 0;
        libunwind.unw_get_reg(&cursor, UNW_REG_IP, &address);
        libunwind.unw_get_reg(&cursor, UNW_REG_SP, &stack_pointer);
        if (is_past_copy(&attempt->snapshot, stack_pointer))
            break;
        addresses[attempt->count] = address - (attempt->count > 0);
        attempt->count++;
        attempt->stack_pointer = stack_pointer;
    }
    attempt->is_whole = status >= 0;
    unw_proc_info_t function = {0};
    if (attempt->wants_frame_pointer && status < 0)
        libunwind.unw_get_proc_info(&cursor, &function);
    attempt->function = function.start_ip;
}

/* Where a call to `entry` ends up, if that is a stub of the linker's: endbr64, bnd jmp *SLOT(%rip),
 * with or without the first two parts. */
static uintptr_t follow_stub(struct attempt *attempt, uintptr_t entry)
{
    uint8_t code[16];
    if (!read_memory(attempt, code, entry, sizeof code))
        return entry;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == 0xf2;
    if (memcmp(code + at, "\xff\x25", 2) != 0)
        return entry;
    int32_t offset;
    memcpy(&offset, code + at + 2, sizeof offset);
    uintptr_t target;
    read_memory(attempt, &target, entry + at + 2 + sizeof offset + offset, sizeof target);
    return target;
}

static bool returns_from(struct attempt *attempt, uintptr_t address, uintptr_t function)
{
    uint8_t call[CALL_BYTES];
    if (!read_memory(attempt, call, address - sizeof call, sizeof call) || call[0] != CALL_OPCODE)
        return false;
    int32_t offset;
    memcpy(&offset, call + 1, sizeof offset);
    return address + offset == function || follow_stub(attempt, address + offset) == function;
}

/* /proc does not tell a blocked thread's frame pointer. It points to a saved one, and after that a
 * return address, with which the stack unwinds to its end. Earlier calls leave such pairs behind,
 * so `is_strict` takes only an address that follows a direct call of the function. */
static bool find_frame_pointer(struct attempt *attempt, bool is_strict, uintptr_t *addresses)
{
    struct attempt trial = *attempt;
    trial.snapshot.has_frame_pointer = true;
    uintptr_t start = attempt->stack_pointer + -attempt->stack_pointer % FRAME_ALIGNMENT;
    uintptr_t pair[2];
    for (uintptr_t at = start;
         at - start < FRAME_BYTES_MAX && read_memory(attempt, pair, at, sizeof pair);
         at += FRAME_ALIGNMENT) {
        struct binary binary;
        if (!pair[1] || !binaries_find(pair[1], &binary) ||
            (is_strict && !returns_from(attempt, pair[1], attempt->function)))
            continue;
        trial.snapshot.frame_pointer = at;
        unwind(&trial, addresses);
        if (trial.is_whole) {
            attempt->count = trial.count;
            return true;
        }
    }
    return false;
}

size_t unwind_thread(struct peeker *peeker, const struct thread_snapshot *snapshot,
                     uintptr_t *addresses)
{
    static unsigned epoch;
    if (epoch != binaries_epoch) {
        epoch = binaries_epoch;
        libunwind.unw_flush_cache(space, 0, 0);
    }
    peeker_reset(peeker);
    struct attempt attempt = {.peeker = peeker, .snapshot = *snapshot};
    unwind(&attempt, addresses);
    if (attempt.function && !find_frame_pointer(&attempt, true, addresses))
        find_frame_pointer(&attempt, false, addresses);
    return attempt.count;
}

#else

bool unwind_start(void)
{
    return false;
}

size_t unwind_thread(struct peeker *peeker, const struct thread_snapshot *snapshot,
                     uintptr_t *addresses)
{
    (void)peeker;
    (void)snapshot;
    (void)addresses;
    return 0;
}

#endif
