// Each scenario keeps a queue waiting for one known reason.
#include "scenario.h"

static void host_sleeps(void) {
    work(&e, 1);
    usleep(PAUSE_US);
    work(&e, 1);
}

static void user_event(void) {
    cl_event gate = MAKE(clCreateUserEvent, e.context);
    CHECK(clEnqueueBarrierWithWaitList(e.queue, 1, &gate, NULL));
    launch(e.queue, e.kernel, 1);
    CHECK(clFlush(e.queue));
    usleep(PAUSE_US);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void other_queue(void) {
    cl_event slow = launch_after(other, spinner(50000000), 0, NULL);
    CHECK(clFlush(other));
    launch_after(e.queue, e.kernel, 1, &slow);
}

static void host_waits_elsewhere(void) {
    launch(other, spinner(50000000), 1);
    CHECK(clFinish(other));
    launch(e.queue, e.kernel, 1);
}

static void write_behind_kernel(void) {
    launch(e.queue, spinner(50000000), 1);
    CHECK(clEnqueueWriteBuffer(e.queue, buffer, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
}

static void many_launches(void) {
    launch(e.queue, e.kernel, 1);
    launch(e.queue, spinner(50000), 400);
}

static atomic_int launched;

static void launch_late(cl_event event, cl_int status, void *unused) {
    EXPECT(event && status == CL_COMPLETE && !unused);
    usleep(PAUSE_US);
    launch(e.queue, e.kernel, 1);
    CHECK(clFlush(e.queue));
    launched = 1;
}

static void callback_enqueues(void) {
    CHECK(clSetEventCallback(launch_after(e.queue, spinner(5000000), 0, NULL), CL_COMPLETE, launch_late, NULL));
    CHECK(clFlush(e.queue));
    while (!launched) usleep(1000);
}

// After each wait, clscope has the times of many commands to fetch.
static void deep_batches(void) {
    for (int batch = 0; batch < 5; batch++) work(&e, 2000);
}

SCENARIOS(SCENARIO(host_sleeps), SCENARIO(user_event), SCENARIO(other_queue),
          SCENARIO(host_waits_elsewhere), SCENARIO(write_behind_kernel), SCENARIO(many_launches),
          SCENARIO(callback_enqueues), SCENARIO(deep_batches))
