// The main thread launches once, and then another fills a ring many times over on its own queue.
#include "case.h"

static void *busy(void *shared) {
    struct env own = *(struct env *)shared;
    own.queue = new_queue(&own, 0);
    for (int round = 0; round < 500; round++) {
        launch(own.queue, own.kernel, 100);
        CHECK(clFinish(own.queue));
    }
    return NULL;
}

int main(void) {
    struct env e = setup();
    work(&e, 1);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, busy, &e));
    CHECK(pthread_join(thread, NULL));
    return 0;
}
