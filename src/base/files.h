/* Whole-file operations. None of them ends the process. */
#ifndef CUROOF_BASE_FILES_H
#define CUROOF_BASE_FILES_H

#include <limits.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

/* Writes everything or returns false with errno set. A closed pipe or a file-size limit is an
 * error here, never a signal. */
bool write_all(int fd, const void *bytes, size_t size);

/* Appends a file of at most `limit` bytes to `out`. */
int file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Tries the file without harming what it holds. */
int file_check_writable(const char *path, struct error *error);
/* Makes a new file beside `path`, to be renamed to it. Its name starts with "/" or "./". Returns
 * its descriptor, or -1 with errno set. */
int file_open_draft(const char *path, char draft[PATH_MAX]);
/* These two set errno on failure too. After EBADF, another thread has closed their descriptor. */
int file_append(const char *path, const void *bytes, size_t size, struct error *error);
/* Replaces a file atomically: readers see the old contents or the new. */
int file_replace(const char *path, const void *bytes, size_t size, struct error *error);
/* Like mkdir -p. */
int directory_make(const char *path, struct error *error);

/* Formats a path, or returns false with errno set to ENAMETOOLONG. */
bool path_format(char out[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);
/* Makes a path absolute and drops its trailing slashes. It need not exist. */
bool path_absolute(char out[PATH_MAX], const char *path);
/* The part after the last slash. */
const char *path_base(const char *path);
/* The program or library that this code is part of. */
bool path_of_own_code(char path[PATH_MAX]);
/* Looks a program up as execvp would. */
bool path_find_program(const char *name, char out[PATH_MAX]);

/* Whether it is a terminal that takes escape codes. */
bool is_capable_terminal(int fd);

#endif
