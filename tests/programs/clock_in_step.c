// A preload that answers as the kernel does where NTP keeps the clock. CLOCK_ERRORS holds the
// estimate and the bound, in microseconds. Without it the clock is not in step.
#include <stdio.h>
#include <stdlib.h>
#include <sys/timex.h>

int adjtimex(struct timex *status) {
    const char *errors = getenv("CLOCK_ERRORS");
    status->esterror = status->maxerror = 16000000;
    return errors && sscanf(errors, "%ld %ld", &status->esterror, &status->maxerror) == 2 ? TIME_OK : TIME_ERROR;
}
