// The program ends when main returns, whether or not the helper has run.
//
// violated: --ltl <> done(helper)
// violated: --ltl <> saved
// safe: --ltl <> done(main)
// safe: --ltl [] (done(helper) -> saved)
#include <pthread.h>

int saved;

void *helper(void *unused) {
    saved = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, helper, 0);
    return 0;
}
