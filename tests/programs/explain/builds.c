// Programs that are built in the background, in parts, or from SPIR-V.
#include "scenario.h"

static atomic_int built;

static void note_built(cl_program made, void *unused) {
    EXPECT(made && !unused);
    built = 1;
}

// A driver may report the failure from the call too, if it builds at once.
static cl_build_status build_in_background(const char *options) {
    const char *source = "kernel void k(global int *p) { *p = missing_name; }\n";
    cl_program made = MAKE(clCreateProgramWithSource, e.context, 1, &source, NULL);
    cl_build_status status;
    clBuildProgram(made, 1, &e.device, options, note_built, NULL);
    while (!built) usleep(1000);
    CHECK(clGetProgramBuildInfo(made, e.device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    CHECK(clReleaseProgram(made));
    return status;
}

static void background_fails(void) { EQUAL(build_in_background("-DOTHER=1"), CL_BUILD_ERROR); }

static void background_succeeds(void) { EQUAL(build_in_background("-Dmissing_name=1"), CL_BUILD_SUCCESS); }

static cl_program compile_and_link(const char *source, cl_int *error) {
    cl_program part = MAKE(clCreateProgramWithSource, e.context, 1, &source, NULL);
    CHECK(clCompileProgram(part, 1, &e.device, NULL, 0, NULL, NULL, NULL, NULL));
    return clLinkProgram(e.context, 1, &e.device, NULL, 1, &part, NULL, NULL, error);
}

static void linked(void) {
    cl_program whole = compile_and_link("// Counts.\n" COUNTING_KERNEL("tally"), NULL);
    launch(e.queue, counting_kernel(&e, whole, "tally"), 1);
}

// What DPC++ calls the kernel `class scale` that a lambda in main submits.
#define SYCL_NAME "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E5scale"

static cl_uint module[128];
static size_t words;

static void put(const void *data, size_t bytes) {
    memcpy(module + words, data, bytes);
    words += (bytes + 3) / 4;
}

#define WORDS(...) put((cl_uint[]){__VA_ARGS__}, sizeof(cl_uint[]){__VA_ARGS__})
// An instruction starts with its length in words and its opcode.
#define OP(code, ...) WORDS((1 + sizeof(cl_uint[]){__VA_ARGS__} / 4) << 16 | code, __VA_ARGS__)

// kernel void SYCL_NAME(global int *out) { *out = VALUE; }, where VALUE is specialization constant 0.
static void assemble(void) {
    enum { VOID = 1, INT, POINTER, SIGNATURE, VALUE, KERNEL, OUT, ENTRY, BOUND };
    WORDS(0x07230203, 0x00010000, 0, BOUND, 0);
    OP(17, 4);    // Capability Addresses
    OP(17, 6);    // Capability Kernel
    OP(14, 2, 2); // MemoryModel Physical64 OpenCL
    WORDS((3 + (sizeof SYCL_NAME + 3) / 4) << 16 | 15, 6, KERNEL); // EntryPoint Kernel
    put(SYCL_NAME, sizeof SYCL_NAME);
    OP(71, VALUE, 1, 0);                // Decorate SpecId
    OP(19, VOID);                       // TypeVoid
    OP(21, INT, 32, 0);                 // TypeInt
    OP(32, POINTER, 5, INT);            // TypePointer CrossWorkgroup
    OP(33, SIGNATURE, VOID, POINTER);   // TypeFunction
    OP(50, INT, VALUE, 7);              // SpecConstant
    OP(54, VOID, KERNEL, 0, SIGNATURE); // Function
    OP(55, POINTER, OUT);               // FunctionParameter
    OP(248, ENTRY);                     // Label
    OP(62, OUT, VALUE);                 // Store
    WORDS(1 << 16 | 253, 1 << 16 | 56); // Return, FunctionEnd
}

static void run_module_with(int value) {
    cl_program made = MAKE(clCreateProgramWithIL, e.context, module, words * 4);
    CHECK(clSetProgramSpecializationConstant(made, 0, sizeof value, &value));
    CHECK(clBuildProgram(made, 1, &e.device, NULL, NULL, NULL));
    launch(e.queue, counting_kernel(&e, made, SYCL_NAME), 1);
    EQUAL(count(&e), value);
}

// Leaves the module in module.spv, to compare with what was recorded.
static void from_il(void) {
    assemble();
    run_module_with(1);
    FILE *file = fopen("module.spv", "wb");
    EXPECT(file && fwrite(module, 4, words, file) == words && !fclose(file));
}

static void same_constant(void) {
    from_il();
    run_module_with(1);
}

static void other_constant(void) {
    from_il();
    run_module_with(2);
}

SCENARIOS(SCENARIO(background_fails), SCENARIO(background_succeeds), SCENARIO(linked), SCENARIO(from_il),
          SCENARIO(same_constant), SCENARIO(other_constant))
