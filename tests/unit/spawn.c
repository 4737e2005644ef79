/* Helpers that are started from inside a program. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/spawn.h"

/* The helper outlives the check: it writes until its output is closed. */
static void a_helper_holds_only_its_output(void **state)
{
    (void)state;
    if (descriptors_close(DESCRIPTORS_LAST, DESCRIPTORS_LAST) != 0)
        skip();
    int below[2];
    int output[2];
    int above[2];
    assert_int_equal(pipe(below), 0);
    assert_int_equal(pipe2(output, O_CLOEXEC), 0);
    assert_int_equal(pipe(above), 0);
    char *argv[] = {"/bin/sh", "-c", "while echo; do :; done", NULL};
    assert_int_equal(spawn_unrelated(argv, output[1]), 0);
    close(below[1]);
    close(output[1]);
    close(above[1]);

    struct pollfd ends[] = {{.fd = below[0]}, {.fd = above[0]}};
    assert_int_equal(poll(ends, 2, 0), 2);
    assert_int_equal(ends[0].revents & ends[1].revents, POLLHUP);
    char written = 0;
    assert_int_equal(read(output[0], &written, 1), 1);
    assert_int_equal(written, '\n');
    close(below[0]);
    close(output[0]);
    close(above[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_helper_holds_only_its_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
