// Sets each sort of kernel argument and launches in each manner, over several chunks of a trace.
#include "case.h"

enum { ROUNDS = 400 };
struct wide { cl_int values[100]; };
static const char *SOURCE =
    "struct wide { int values[100]; };"
    "kernel void mix_up(global int *out, global int *unused, char c, int i, long l, float4 f, local int *scratch,"
    "                   struct wide w) { *out = c + i + l + f.x + w.values[99]; }";

int main(void) {
    struct env e = setup();
    cl_kernel kernel = MAKE(clCreateKernel, build(&e, SOURCE), "mix_up");
    const size_t offset[] = {1, 20000, 3}, global[] = {2, 4, 130}, local[] = {1, 2, 1};
    cl_event last = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        cl_char c = (cl_char)round;
        cl_long l = -1000000007L * round;
        cl_float4 f = {{0.5f, 1, 2, (float)round}};
        struct wide w = {{[99] = round}};
        CHECK(clSetKernelArg(kernel, 0, sizeof e.counter, &e.counter));
        CHECK(clSetKernelArg(kernel, 1, sizeof e.counter, round % 2 ? &e.counter : NULL));
        CHECK(clSetKernelArg(kernel, 2, sizeof c, &c));
        CHECK(clSetKernelArg(kernel, 3, sizeof round, &round));
        CHECK(clSetKernelArg(kernel, 4, sizeof l, &l));
        CHECK(clSetKernelArg(kernel, 5, sizeof f, &f));
        CHECK(clSetKernelArg(kernel, 6, 4 + (size_t)round * 4, NULL));
        CHECK(clSetKernelArg(kernel, 7, sizeof w, &w));
        EQUAL(clSetKernelArg(kernel, 8, sizeof l, &l), CL_INVALID_ARG_INDEX);

        cl_uint waits = last && round % 5 == 0;
        CHECK(clEnqueueNDRangeKernel(e.queue, kernel, 1 + round % 3, round % 4 ? offset : NULL, global,
                                     round % 7 ? local : NULL, waits, waits ? &last : NULL, round % 2 ? &last : NULL));
        EQUAL(clEnqueueNDRangeKernel(e.queue, kernel, 0, NULL, global, NULL, 0, NULL, &last), CL_INVALID_WORK_DIMENSION);
    }
    CHECK(clFinish(e.queue));
    return 0;
}
