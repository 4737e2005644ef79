// Usage: stalls STALL...: steps with those stalls of 20 ms. Prints how long each took in all, and
// fails if a system call was cut short.
#include <alloca.h>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <poll.h>
#include <string>
#include <thread>
#include <unistd.h>

#include "runtime.h"

#define APART __attribute__((noinline))

using Clock = std::chrono::steady_clock;
static const std::chrono::milliseconds STALL(20);
static volatile double after;

APART static void doze()
{
    std::this_thread::sleep_for(STALL); /* doze */
    after = 1;
}

APART static void block()
{
    after = poll(nullptr, 0, static_cast<int>(STALL.count())); /* block */
    if (after != 0)
        std::abort();
}

// clang-format off
APART static void compute()
{
    for (auto end = Clock::now() + STALL; Clock::now() < end;) for (int i = 0; i < 9999; i++) after = after * 0.5; /* compute */
    after = 2;
}
// clang-format on

static void churn_stack(size_t frame_bytes);

// cuBLASLt's frames are this large while it chooses a kernel.
APART static void large_frame()
{
    churn_stack(56 << 10); /* large_frame */
    after = 3;
}

APART static void huge_frame()
{
    churn_stack(1 << 20);
    after = 4;
}

// Goes in and out of the kernel, in calls that no signal's handler would restart.
APART static void flicker()
{
    for (auto end = Clock::now() + 5 * STALL; Clock::now() < end;) {
        for (int i = 0; i < 2000; i++)
            after = after * 0.5;
        timespec brief = {0, 1000};
        if (nanosleep(&brief, nullptr) != 0 || ppoll(nullptr, 0, &brief, nullptr) != 0)
            std::abort();
    }
}

APART static void own_signal()
{
    std::signal(SIGURG, [](int) { std::abort(); });
}

APART static void default_signal()
{
    struct sigaction action = {};
    if (sigaction(SIGURG, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        std::abort();
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> stalls = {
        {"doze", doze},
        {"block", block},
        {"compute", compute},
        {"flicker", flicker},
        {"own_signal", own_signal},
        {"default_signal", default_signal},
        {"large_frame", large_frame},
        {"huge_frame", huge_frame},
    };
    std::map<std::string, long long> totals_ns;
    for (int step = 0; step < 12; step++) {
        for (int i = 1; i < argc; i++) {
            launch(1);
            synchronize();
            auto start = Clock::now();
            stalls.at(argv[i])();
            totals_ns[argv[i]] += std::chrono::nanoseconds(Clock::now() - start).count();
        }
    }
    launch(1);
    const char *separator = "{";
    for (const auto &total : totals_ns) {
        std::printf("%s\"%s\": %lld", separator, total.first.c_str(), total.second);
        separator = ", ";
    }
    std::puts("}");
}

// The rest counts as a library's code.
#line 1 "/usr/include/churn.h"

static void *(*volatile const fill)(void *, int, size_t) = std::memset;

APART static void fill_frame(size_t bytes)
{
    fill(alloca(bytes), 0x55, bytes);
    after = 5;
}

APART static void fill_frame_below(size_t offset, size_t bytes)
{
    fill(alloca(offset), 0x55, offset);
    fill_frame(bytes);
    after = 6;
}

// Each call overwrites the place where the one before had its return address.
APART static void churn_stack(size_t frame_bytes)
{
    size_t turn = 0;
    for (auto end = Clock::now() + STALL; Clock::now() < end;)
        fill_frame_below(64 * (1 + turn++ % 64), frame_bytes);
}
