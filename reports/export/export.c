#include "config.h"

#include "reports/export/export.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/files.h"
#include "base/text.h"

const char *const export_format_names[] = {"perfetto", "sqlite", NULL};

enum export_format export_format_of(const char *path)
{
    static const struct {
        const char *suffix;
        enum export_format format;
    } suffixes[] = {
        {".json", EXPORT_PERFETTO},  {".json.gz", EXPORT_PERFETTO}, {".sqlite", EXPORT_SQLITE},
        {".sqlite3", EXPORT_SQLITE}, {".db", EXPORT_SQLITE},
    };
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with(path, suffixes[i].suffix))
            return suffixes[i].format;
    return EXPORT_FORMAT_COUNT;
}

/* A pipe, a device or a link such as /dev/stdout is written to, and never replaced. */
static bool is_stream(const char *path)
{
    struct stat status;
    return !path || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

int export_check(enum export_format format, const char *path, struct error *error)
{
    if (format != EXPORT_SQLITE)
        return 0;
#ifndef HAVE_SQLITE
    (void)path;
    return error_set(error, "this curoof was built without SQLite; install its headers "
                            "(libsqlite3-dev) and build again");
#else
    if (is_stream(path) || text_ends_with(path, ".gz"))
        return error_set(error, "an SQLite database must be a plain file: give -o NAME.sqlite");
    return 0;
#endif
}

static ssize_t write_compressed(void *file, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, file);
}

static int close_compressed(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *open_compressed(const char *path)
{
    /* A trace is so regular that the fastest level is nearly the smallest. */
    gzFile file = gzopen(path, "wb1e");
    if (!file)
        return NULL;
    FILE *out = fopencookie(
        file, "w", (cookie_io_functions_t){.write = write_compressed, .close = close_compressed});
    if (!out)
        gzclose(file);
    return out;
}

static int write_file(const struct profile *profile, enum export_format format, const char *path,
                      bool compress, struct error *error)
{
#ifdef HAVE_SQLITE
    if (format == EXPORT_SQLITE)
        return sqlite_write(profile, path, error);
#endif
    (void)format;
    FILE *out = compress ? open_compressed(path) : fopen(path, "we");
    if (!out)
        return error_set(error, "%s", strerror(errno));
    perfetto_write(profile, out);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return error_set(error, "%s", strerror(errno));
    return 0;
}

/* Unlike output_open, this never holds the result in memory. */
static int replace_file(const struct profile *profile, enum export_format format, const char *path,
                        bool compress, struct error *error)
{
    char draft[PATH_MAX];
    int fd = file_open_draft(path, draft);
    if (fd < 0)
        return error_set(error, "%s", strerror(errno));
    close(fd);
    int status = write_file(profile, format, draft, compress, error);
    if (status == 0 && rename(draft, path) != 0)
        status = error_set(error, "%s", strerror(errno));
    if (status != 0)
        unlink(draft);
    return status;
}

int export_write(const struct profile *profile, enum export_format format, const char *path,
                 struct error *error)
{
    if (export_check(format, path, error) != 0)
        return -1;
    if (!path) {
        perfetto_write(profile, stdout);
        return 0;
    }
    bool compress = text_ends_with(path, ".gz");
    int status = is_stream(path) ? write_file(profile, format, path, compress, error)
                                 : replace_file(profile, format, path, compress, error);
    return status == 0 ? 0 : error_set(error, "cannot write %s: %s", path, error->text);
}
