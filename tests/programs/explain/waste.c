// Time that could be won, and the same work without the waste.
#include "scenario.h"

enum { ROUNDS = 40, LARGE = 16 << 20 };

static void upload_rounds(cl_bool blocking) {
    cl_kernel kernel = spinner(200000);
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(clEnqueueWriteBuffer(e.queue, buffer, blocking, 0, BYTES, host, 0, NULL, NULL));
        launch(e.queue, kernel, 1);
    }
}

static void blocking_uploads(void) { upload_rounds(CL_TRUE); }

static void queued_uploads(void) { upload_rounds(CL_FALSE); }

static void finish_each_launch(void) {
    for (int i = 0; i < ROUNDS; i++) {
        launch(e.queue, e.kernel, 1);
        CHECK(clFinish(e.queue));
    }
}

static void finish_each_download(void) {
    for (int i = 0, n; i < ROUNDS; i++) {
        launch(e.queue, e.kernel, 1);
        CHECK(clEnqueueReadBuffer(e.queue, e.counter, CL_FALSE, 0, sizeof n, &n, 0, NULL, NULL));
        CHECK(clFinish(e.queue));
        EQUAL(n, i + 1);
    }
}

static void finish_between_queues(void) {
    for (int i = 0; i < ROUNDS; i++) {
        cl_command_queue queue = i % 2 ? other : e.queue;
        launch(queue, e.kernel, 1);
        CHECK(clFinish(queue));
    }
}

static void upload_in_pieces(void) {
    for (size_t at = 0; at < BYTES; at += 128) upload(e.queue, buffer, at, 128);
}

static void upload_at_once(void) { upload(e.queue, buffer, 0, BYTES); }

static void build_three(const char *format) {
    for (int i = 0; i < 3; i++) {
        char options[32];
        const char *source = COUNTING_KERNEL("again");
        snprintf(options, sizeof options, "%s%d", format, strchr(format, '=') ? i : 0);
        cl_program made = MAKE(clCreateProgramWithSource, e.context, 1, &source, NULL);
        CHECK(clBuildProgram(made, 1, &e.device, options, NULL, NULL));
        CHECK(clReleaseProgram(made));
    }
}

static void same_build(void) { build_three("-DSAME"); }

static void different_builds(void) { build_three("-DSIZE="); }

static void allocate_each_round(void) {
    for (int i = 0; i < ROUNDS; i++) {
        cl_mem scratch = new_buffer(CL_MEM_READ_WRITE, BYTES);
        upload(e.queue, scratch, 0, BYTES);
        CHECK(clReleaseMemObject(scratch));
    }
}

static void allocate_all_at_once(void) {
    cl_mem scratch[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) upload(e.queue, scratch[i] = new_buffer(CL_MEM_READ_WRITE, BYTES), 0, BYTES);
    for (int i = 0; i < ROUNDS; i++) CHECK(clReleaseMemObject(scratch[i]));
}

static void spin_in_groups_of(size_t local) {
    const size_t global = 4096;
    cl_kernel kernel = spinner(2000);
    for (int i = 0; i < ROUNDS; i++)
        CHECK(clEnqueueNDRangeKernel(e.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

static void one_group(void) { spin_in_groups_of(4096); }

static void many_groups(void) { spin_in_groups_of(64); }

static void large_groups(void) { spin_in_groups_of(256); }

static void single_items(void) { spin_in_groups_of(1); }

static void sleep_between_launches(void) {
    for (int i = 0; i < 3; i++) {
        if (i) usleep(PAUSE_US);
        launch(e.queue, e.kernel, 1);
        CHECK(clFlush(e.queue));
    }
}

static void sleep_while_it_runs(void) {
    launch(e.queue, spinner(50000000), 3);
    CHECK(clFlush(e.queue));
    usleep(PAUSE_US);
}

static void exchange(int by_mapping) {
    char *data = calloc(LARGE, 1);
    EXPECT(data);
    cl_mem large = new_buffer(by_mapping ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE, LARGE);
    cl_kernel kernel = kernel_on("store", large);
    for (int i = 0; i < 4; i++) {
        launch(e.queue, kernel, 1);
        if (by_mapping) {
            void *mapped = MAKE(clEnqueueMapBuffer, e.queue, large, CL_TRUE, CL_MAP_READ, 0, LARGE, 0, NULL, NULL);
            CHECK(clEnqueueUnmapMemObject(e.queue, large, mapped, 0, NULL, NULL));
        } else {
            CHECK(clEnqueueReadBuffer(e.queue, large, CL_TRUE, 0, LARGE, data, 0, NULL, NULL));
        }
    }
    free(data);
}

static void copy_results(void) { exchange(0); }

static void map_results(void) { exchange(1); }

static void launch_on(cl_mem_flags flags) {
    cl_kernel kernel = kernel_on("load", new_buffer(flags, LARGE));
    launch(e.queue, kernel, ROUNDS);
}

static void kernels_on_host_memory(void) { launch_on(CL_MEM_ALLOC_HOST_PTR); }

static void kernels_on_device_memory(void) { launch_on(CL_MEM_READ_WRITE); }

SCENARIOS(SCENARIO(blocking_uploads), SCENARIO(queued_uploads), SCENARIO(finish_each_launch),
          SCENARIO(finish_each_download), SCENARIO(finish_between_queues), SCENARIO(upload_in_pieces),
          SCENARIO(upload_at_once), SCENARIO(same_build), SCENARIO(different_builds),
          SCENARIO(allocate_each_round), SCENARIO(allocate_all_at_once), SCENARIO(one_group),
          SCENARIO(many_groups), SCENARIO(sleep_between_launches), SCENARIO(sleep_while_it_runs),
          SCENARIO(copy_results), SCENARIO(map_results), SCENARIO(kernels_on_host_memory),
          SCENARIO(kernels_on_device_memory), SCENARIO(large_groups), SCENARIO(single_items))
