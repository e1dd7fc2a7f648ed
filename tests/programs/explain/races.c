// Two commands on one piece of memory, with and without something to order them.
#include "scenario.h"

static void upload_and_kernel(void) {
    upload(other, buffer, 0, BYTES);
    launch(e.queue, kernel_on("load", buffer), 1);
}

static void overlapping_uploads(void) {
    upload(e.queue, buffer, 0, HALF + 1);
    upload(other, buffer, HALF, HALF);
}

static void disjoint_uploads(void) {
    upload(e.queue, buffer, 0, HALF);
    upload(other, buffer, HALF, HALF);
}

static void on_both_queues(cl_kernel first, cl_kernel second) {
    launch(e.queue, first, 1);
    launch(other, second, 1);
}

static void inferred_write(void) { on_both_queues(kernel_on("store", buffer), kernel_on("load", buffer)); }

static void two_readers(void) { on_both_queues(kernel_on("load", buffer), kernel_on("load", buffer)); }

static void read_only_buffer(void) {
    cl_kernel kernel = kernel_on("hold", new_buffer(CL_MEM_READ_ONLY, BYTES));
    on_both_queues(kernel, kernel);
}

static void write_only_buffer(void) {
    cl_kernel kernel = kernel_on("store", new_buffer(CL_MEM_WRITE_ONLY, BYTES));
    on_both_queues(kernel, kernel);
}

// Only the kernel's code says that these two stay apart.
static void split_by_argument(void) {
    cl_kernel kernel = kernel_on("store_at", new_buffer(CL_MEM_WRITE_ONLY, BYTES));
    for (int at = 0; at < 2; at++) {
        CHECK(clSetKernelArg(kernel, 1, sizeof at, &at));
        launch(at ? other : e.queue, kernel, 1);
    }
}

// One kernel may fill the inside of a grid while another fills its border.
static void split_by_kernel(void) {
    cl_mem results = new_buffer(CL_MEM_WRITE_ONLY, BYTES);
    on_both_queues(kernel_on("store", results), kernel_on("hold", results));
}

static void split_by_global_offset(void) {
    cl_kernel kernel = kernel_on("store", new_buffer(CL_MEM_WRITE_ONLY, BYTES));
    for (size_t size = 64, offset = 0; offset <= size; offset += size)
        CHECK(clEnqueueNDRangeKernel(offset ? other : e.queue, kernel, 1, &offset, &size, NULL, 0, NULL, NULL));
}

static void disjoint_sub_buffers(void) {
    on_both_queues(kernel_on("store", part_of(buffer, 0, HALF)), kernel_on("store", part_of(buffer, HALF, HALF)));
}

static void sub_buffer_and_parent(void) {
    launch(e.queue, kernel_on("load", part_of(buffer, HALF, HALF)), 1);
    upload(other, buffer, 0, BYTES);
}

static void upload_columns(cl_command_queue queue, size_t left) {
    const size_t origin[] = {left, 0, 0}, zero[] = {0, 0, 0}, region[] = {128, 64, 1};
    CHECK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, zero, region, 256, 0, 0, 0, host, 0, NULL, NULL));
}

static void interleaved_rectangles(void) {
    upload_columns(e.queue, 0);
    upload_columns(other, 128);
}

static void overlapping_rectangles(void) {
    upload_columns(e.queue, 0);
    upload_columns(other, 127);
}

static void upload_tiles(size_t second_left) {
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64};
    cl_mem image = MAKE(clCreateImage, e.context, CL_MEM_READ_WRITE, &format, &desc, NULL);
    const size_t first[] = {0, 0, 0}, second[] = {second_left, 0, 0}, region[] = {32, 64, 1};
    CHECK(clEnqueueWriteImage(e.queue, image, CL_FALSE, first, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueWriteImage(other, image, CL_FALSE, second, region, 0, 0, host, 0, NULL, NULL));
}

static void disjoint_tiles(void) { upload_tiles(32); }

static void overlapping_tiles(void) { upload_tiles(31); }

static void buffer_on_svm(void) {
    char *svm = new_svm(0);
    cl_mem on_top = MAKE(clCreateBuffer, e.context, CL_MEM_USE_HOST_PTR, BYTES, svm);
    upload(e.queue, on_top, HALF, HALF);
    CHECK(clEnqueueSVMMemcpy(other, CL_FALSE, svm + HALF + 64, host, 64, 0, NULL, NULL));
}

static void fine_grained_svm(void) {
    cl_kernel kernel = kernel_at("store", new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER));
    on_both_queues(kernel, kernel);
}

// Uploads and then launches on one out-of-order queue, with `between` between them.
static void out_of_order_with(cl_int (*between)(cl_command_queue, cl_uint, const cl_event *, cl_event *)) {
    cl_command_queue queue = new_queue(&e, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    upload(queue, buffer, 0, BYTES);
    CHECK(between(queue, 0, NULL, NULL));
    launch(queue, kernel_on("load", buffer), 1);
    CHECK(clFinish(queue));
}

// A marker holds nothing back.
static void out_of_order_marker(void) { out_of_order_with(clEnqueueMarkerWithWaitList); }

static void out_of_order_barrier(void) { out_of_order_with(clEnqueueBarrierWithWaitList); }

// Uploads on the other queue, and gives an event that comes after the upload.
static cl_event upload_with_marker(void) {
    cl_event marker;
    upload(other, buffer, 0, BYTES);
    CHECK(clEnqueueMarkerWithWaitList(other, 0, NULL, &marker));
    CHECK(clFlush(other));
    return marker;
}

static void chain_of_events(void) {
    cl_event uploaded = upload_with_marker();
    cl_command_queue third = new_queue(&e, 0);
    cl_event middle = launch_after(third, e.kernel, 1, &uploaded);
    CHECK(clFlush(third));
    launch_after(e.queue, kernel_on("load", buffer), 1, &middle);
}

static void host_waits(void) {
    cl_event uploaded = upload_with_marker();
    CHECK(clWaitForEvents(1, &uploaded));
    launch(e.queue, kernel_on("load", buffer), 1);
}

static void host_polls(void) {
    cl_event uploaded = upload_with_marker();
    SOON(status_of(uploaded) == CL_COMPLETE);
    launch(e.queue, kernel_on("load", buffer), 1);
}

static void host_sleeps(void) {
    upload_with_marker();
    usleep(PAUSE_US);
    launch(e.queue, kernel_on("load", buffer), 1);
}

static void host_blocks_on_another_buffer(void) {
    int n;
    upload(other, buffer, 0, BYTES);
    CHECK(clEnqueueReadBuffer(other, e.counter, CL_TRUE, 0, sizeof n, &n, 0, NULL, NULL));
    launch(e.queue, kernel_on("load", buffer), 1);
}

static void *finish_other(void *unused) {
    CHECK(clFinish(other));
    return unused;
}

static void another_thread_waits(void) {
    pthread_t thread;
    upload(other, buffer, 0, BYTES);
    CHECK(pthread_create(&thread, NULL, finish_other, NULL));
    CHECK(pthread_join(thread, NULL));
    launch(e.queue, kernel_on("load", buffer), 1);
}

// The kernel is enqueued first, and let go only later.
static cl_event gated_kernel(void) {
    cl_event gate = MAKE(clCreateUserEvent, e.context);
    launch_after(e.queue, kernel_on("load", buffer), 1, &gate);
    return gate;
}

static void gate_opens_late(void) {
    cl_event gate = gated_kernel();
    upload(other, buffer, 0, BYTES);
    CHECK(clFinish(other));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void gate_opens_early(void) {
    cl_event gate = gated_kernel();
    upload(other, buffer, 0, BYTES);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void open_gate(cl_event event, cl_int status, void *gate) {
    EXPECT(event);
    CHECK(clSetUserEventStatus(gate, status));
}

static void callback_opens_gate(void) {
    cl_event gate = gated_kernel();
    CHECK(clSetEventCallback(upload_with_marker(), CL_COMPLETE, open_gate, gate));
}

SCENARIOS(SCENARIO(upload_and_kernel), SCENARIO(overlapping_uploads), SCENARIO(disjoint_uploads),
          SCENARIO(inferred_write), SCENARIO(two_readers), SCENARIO(read_only_buffer),
          SCENARIO(write_only_buffer), SCENARIO(split_by_argument), SCENARIO(split_by_global_offset),
          SCENARIO(disjoint_sub_buffers), SCENARIO(sub_buffer_and_parent), SCENARIO(interleaved_rectangles),
          SCENARIO(overlapping_rectangles), SCENARIO(disjoint_tiles), SCENARIO(overlapping_tiles),
          SCENARIO(buffer_on_svm), SCENARIO(fine_grained_svm), SCENARIO(out_of_order_marker),
          SCENARIO(out_of_order_barrier), SCENARIO(chain_of_events), SCENARIO(host_waits),
          SCENARIO(host_polls), SCENARIO(host_sleeps), SCENARIO(host_blocks_on_another_buffer),
          SCENARIO(another_thread_waits), SCENARIO(gate_opens_late), SCENARIO(gate_opens_early),
          SCENARIO(callback_opens_gate), SCENARIO(split_by_kernel))
