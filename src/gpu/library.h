/* NVIDIA's libraries are opened at run time, so that curoof starts on a machine without them. */
#ifndef CUROOF_GPU_LIBRARY_H
#define CUROOF_GPU_LIBRARY_H

#include <stddef.h>

/* Declares a pointer with a function's own name and type, as a member of a table of functions. */
#define LIBRARY_POINTER(function) __typeof__(function) *(function);
/* The symbol's name, after the header's own macros have versioned it. */
#define LIBRARY_QUOTE(function) #function

struct library_symbol {
    const char *name;
    size_t offset; /* of its pointer in the table */
};

/* Fills the table's pointers, with NULL where the library lacks a symbol. Returns the first
 * missing name, or NULL. */
const char *library_bind(void *library, void *table, const struct library_symbol *symbols,
                         size_t count);
/* The version in an open library's soname, as 13 for libcupti.so.13; 0 if it has none. */
int library_major(void *library);

#endif
