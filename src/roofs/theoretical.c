/* The limits that follow from a card's properties and its family's unit counts. */
#include "roofs/ceilings.h"

enum {
    HZ_PER_KHZ = 1000,
    FIRST_PER_SM = CEILING_L1,
    PER_SM_COUNT = CEILING_TENSOR_INT8 - CEILING_L1 + 1,
};

/* Bytes or operations in one clock of one SM, in the order of enum ceiling; 0 if the family has no
 * such unit or its rate is not published. Tensor rates are those of a family's fastest cards:
 * GeForce cards run FP32 accumulation at half of them. */
static const struct family {
    uint32_t major;
    uint32_t minor;
    uint16_t per_clock[PER_SM_COUNT];
} families[] = {
    // clang-format off
    /*        L1 shared FP64 FP32 FP16 BF16 INT32   tensor: FP64 TF32  FP16  BF16    FP8   INT8 */
    { 7, 0, {128,  128,  64, 128, 256,   0, 128,              0,    0, 1024,    0,     0,     0}},
    { 7, 5, { 64,   64,   4, 128, 256,   0, 128,              0,    0, 1024,    0,     0,  2048}},
    { 8, 0, {128,  128,  64, 128, 512, 256, 128,            128, 1024, 2048, 2048,     0,  4096}},
    { 8, 6, {128,  128,   4, 256, 256, 256, 128,              0,  512, 1024, 1024,     0,  2048}},
    { 8, 7, {128,  128,   4, 256, 512,   0, 128,              0, 1024, 2048, 2048,     0,  4096}},
    { 8, 9, {128,  128,   4, 256, 256, 256, 128,              0,  512, 1024, 1024,  2048,  2048}},
    { 9, 0, {128,  128, 128, 256, 512, 512, 128,            256, 2048, 4096, 4096,  8192,  8192}},
    {10, 0, {128,  128, 128, 256,   0,   0, 128,            128, 4096, 8192, 8192, 16384, 16384}},
    {10, 3, {128,  128,   4, 256,   0,   0, 128,              0, 4096, 8192, 8192, 16384,     0}},
    {11, 0, {128,  128,   4, 256,   0,   0, 128,              0,    0,    0,    0,     0,     0}},
    {12, 0, {128,  128,   4, 256, 256, 256, 128,              0,  512, 1024, 1024,  2048,  2048}},
    {12, 1, {128,  128,   4, 256, 256, 256, 128,              0,  512, 1024, 1024,  2048,  2048}},
    // clang-format on
};

static double per_sm_clock(const struct device_info *device, enum ceiling ceiling)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (families[i].major == device->cc_major && families[i].minor == device->cc_minor)
            return families[i].per_clock[ceiling - FIRST_PER_SM];
    return 0;
}

struct figure ceiling_theoretical(const struct device_info *device, enum ceiling ceiling)
{
    double value = 0;
    if (ceiling <= CEILING_DRAM_TRIAD)
        value = (double)device->memory_clock_khz * HZ_PER_KHZ * device_dram_cycle_bytes(device);
    else if (ceiling >= CEILING_L1 && ceiling <= CEILING_TENSOR_INT8)
        value =
            per_sm_clock(device, ceiling) * device->sm_count * device->sm_clock_khz * HZ_PER_KHZ;
    if (value <= 0)
        return (struct figure){0};
    return (struct figure){value, NAN, FIGURE_THEORETICAL, LIMIT_NONE};
}

void ceilings_fill_theoretical(struct ceilings *ceilings)
{
    for (enum ceiling ceiling = 0; ceiling < CEILING_COUNT; ceiling++)
        if (!figure_known(ceilings->values[ceiling]))
            ceilings->values[ceiling] = ceiling_theoretical(&ceilings->device, ceiling);
}
