// Prints what a program can see of one aspect of OpenCL or of its own process. A tracer must not
// change a line of it. Usage: observer ASPECT
#include "case.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#define SHOW(expression) printf("%s = %ld\n", #expression, (long)(expression))

static struct env e;
static atomic_int destroyed;

static void show_queue(cl_command_queue queue, cl_int error) {
    SHOW(error);
    if (!queue) return;
    cl_queue_properties list[8] = {7, 7, 7, 7, 7, 7, 7, 7};
    size_t size = 99;
    SHOW(INFO(cl_bitfield, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES));
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
    SHOW(size);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, size, size ? list : NULL, NULL));
    for (int i = 0; i < 8; i++) SHOW(list[i]);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));

    cl_event event = launch_after(queue, e.kernel, 0, NULL);
    CHECK(clWaitForEvents(1, &event));
    for (cl_uint stage = CL_PROFILING_COMMAND_QUEUED; stage <= CL_PROFILING_COMMAND_COMPLETE; stage++)
        SHOW(clGetEventProfilingInfo(event, stage, sizeof(cl_ulong), list, NULL));
}

static void queues(void) {
    static const cl_queue_properties LISTS[][5] = {
        {0},
        {CL_QUEUE_PROPERTIES, 0, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, 1 << 20, 0},
        {0x7777, 1, 0},
    };
    cl_int error;
    cl_command_queue queue = clCreateCommandQueueWithProperties(e.context, e.device, NULL, &error);
    show_queue(queue, error);
    queue = clCreateCommandQueue(e.context, e.device, 0, &error);
    show_queue(queue, error);
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++) {
        queue = clCreateCommandQueueWithProperties(e.context, e.device, LISTS[i], &error);
        show_queue(queue, error);
    }
}

static void CL_CALLBACK buffer_gone(__attribute__((unused)) cl_mem buffer, void *flag) { ++*(atomic_int *)flag; }

static void CL_CALLBACK context_gone(__attribute__((unused)) cl_context context, void *flag) { ++*(atomic_int *)flag; }

// Each round ends with a release and no further OpenCL call, in which a tracer could let go of events.
static void destructors(void) {
    for (int waits = 1; waits >= 0; waits--) {
        struct env own = setup();
        destroyed = 0;
        CHECK(clSetMemObjectDestructorCallback(own.counter, buffer_gone, &destroyed));
        CHECK(clSetContextDestructorCallback(own.context, context_gone, &destroyed));
        launch(own.queue, own.kernel, 10);
        CHECK(waits ? clFinish(own.queue) : clFlush(own.queue));
        if (!waits) sleep(1);
        SHOW(destroyed);
        teardown(&own);
        for (int tries = 0; tries < 3000 && destroyed < 2; tries++) usleep(1000);
        SHOW(destroyed);
    }
}

// No wait has told a tracer that the commands are over, and their events hold references.
static void references(void) {
    for (int of_context = 0; of_context < 2; of_context++) {
        launch(e.queue, e.kernel, 10);
        CHECK(clFlush(e.queue));
        sleep(1);
        if (of_context) SHOW(INFO(cl_uint, clGetContextInfo, e.context, CL_CONTEXT_REFERENCE_COUNT));
        else SHOW(INFO(cl_uint, clGetCommandQueueInfo, e.queue, CL_QUEUE_REFERENCE_COUNT));
    }
}

// Drivers turn each of these down before they look at the pointer.
static void pointers(void) {
    void *bad = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_int error;
    SHOW(clEnqueueNDRangeKernel(NULL, e.kernel, 1, bad, bad, bad, 1, bad, NULL));
    SHOW(clEnqueueNDRangeKernel(e.queue, e.kernel, 0, bad, bad, bad, 0, NULL, NULL));
    SHOW(clEnqueueNDRangeKernel(e.queue, e.kernel, 1000000, bad, bad, bad, 0, NULL, NULL));
    SHOW(clEnqueueReadBufferRect(NULL, e.counter, CL_TRUE, bad, bad, bad, 0, 0, 0, 0, bad, 0, NULL, NULL));
    SHOW(clEnqueueMarkerWithWaitList(e.queue, 0, bad, NULL));
    SHOW(clSetKernelArg(e.kernel, 99, sizeof(cl_mem), bad));
    SHOW(clSetKernelArg(NULL, 0, 1 << 30, bad));
    SHOW(clWaitForEvents(0, bad));
    SHOW(clBuildProgram(NULL, 1, bad, bad, NULL, NULL));
    SHOW(clGetDeviceInfo(e.device, CL_DEVICE_NAME, 1, &error, NULL));
    SHOW((clCreateKernel(NULL, bad, &error), error));
    SHOW((clCreateProgramWithSource(NULL, 1, bad, bad, &error), error));
    SHOW((clCreateImage(NULL, 0, bad, bad, NULL, &error), error));
    SHOW((clCreateCommandQueueWithProperties(NULL, e.device, bad, &error), error));
    cl_event event = bad;
    SHOW(clEnqueueReadBuffer(e.queue, e.counter, CL_TRUE, 64, sizeof error, &error, 0, NULL, &event));
    SHOW(event == bad);
    SHOW(clSetEventCallback(launch_after(e.queue, e.kernel, 0, NULL), CL_COMPLETE, NULL, NULL));
    CHECK(clFinish(e.queue));
}

static void process(void) {
    work(&e, 1000);
    SHOW(open("/dev/null", O_RDONLY));
    sigset_t blocked;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &blocked));
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action));
        const char *how = action.sa_handler == SIG_DFL ? "default" : action.sa_handler == SIG_IGN ? "ignored" : "caught";
        printf("signal %d: %s, blocked %d\n", number, how, sigismember(&blocked, number));
    }
    SHOW(waitpid(-1, NULL, WNOHANG));
    dlerror();
    launch(e.queue, e.kernel, 1);
    CHECK(clFinish(e.queue));
    SHOW(dlerror() != NULL);
    SHOW(dlsym(RTLD_NEXT, "puts") == (void *)puts);
    void *libm = dlopen("libm.so.6", RTLD_NOW);
    SHOW(dlsym(libm, "clFinish") != NULL);
    SHOW(dlerror() != NULL);
    SHOW(dlsym(libm, "clog") != NULL);
    SHOW(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clFinish") != NULL);
    SHOW(dlerror() != NULL);
    SHOW(clGetExtensionFunctionAddressForPlatform(e.platform, "clEnqueueWaitSemaphoresKHR") != NULL);
}

int main(int argc, char **argv) {
    EQUAL(argc, 2);
    e = setup();
    work(&e, 1);
    if (!strcmp(argv[1], "queues")) queues();
    if (!strcmp(argv[1], "destructors")) destructors();
    if (!strcmp(argv[1], "references")) references();
    if (!strcmp(argv[1], "pointers")) pointers();
    if (!strcmp(argv[1], "process")) process();
    return 0;
}
